// A machine with every check on, whose kernel is a C++ function and whose findings are kept.
#pragma once

#include <gtest/gtest.h>

#include <functional>

#include "models/boards/catalog.h"
#include "sim/mlu/checks/checks.h"
#include "sim/mlu/runtime/chip_file.h"

namespace presil::test {

class CheckedMachine final : public mlu::Observer {
 public:
  CheckedMachine() { machine.attach(checks); }

  std::int64_t allocate(std::size_t bytes) {
    mlu::Object& object = machine.allocate(mlu::Space::gdram, bytes);
    checks.allocated(object);
    return mlu::word(object.begin);
  }

  void launch(unsigned tasks, int clusters, const std::function<void()>& work) {
    const mlu::Entry entry = [](const void* function) {
      (*static_cast<const std::function<void()>*>(function))();
    };
    const std::array variables{&nram, &sram, &wram};
    const mlu::Kernel kernel{
        .checked = entry, .has_async = 1, .variables = variables.data(), .variable_count = 3};
    findings.clear();
    machine.run({&kernel, &work, tasks, 1, 1, {clusters}});
  }

  // For the kernel.
  static std::uint32_t call(const mlu::Builtin& builtin, std::vector<std::int64_t> w) {
    w.resize(13);
    return presil_mlu_call(&builtin - mlu::builtins().data(), w[0], w[1], w[2], w[3], w[4], w[5],
                           w[6], w[7], w[8], w[9], w[10], w[11], w[12]);
  }
  static void call(std::string_view name, const std::vector<std::int64_t>& words = {}) {
    call(*std::ranges::find_if(mlu::builtins(),
                               [&](const mlu::Builtin& each) {
                                 return each.name == name && each.fields.size() == words.size();
                               }),
         words);
  }
  [[nodiscard]] std::int64_t own_nram() const {
    return mlu::word(nram.copies[presil_mlu_core->own_copy]);
  }
  [[nodiscard]] std::int64_t own_wram() const {
    return mlu::word(wram.copies[presil_mlu_core->own_copy]);
  }
  [[nodiscard]] std::int64_t own_sram() const {
    return mlu::word(sram.copies[presil_mlu_core->cluster_copy]);
  }

  mlu::Machine machine{mlu::read_chip(find_board("mlu370")), *this};
  mlu::Checks checks{[this](const Finding& finding) { findings.push_back(finding); }, machine};
  mlu::Variable nram{"nram", 1 << 16, mlu::Space::nram};
  mlu::Variable sram{"sram", 1 << 16, mlu::Space::sram};
  mlu::Variable wram{"wram", 1 << 16, mlu::Space::wram};
  std::vector<Finding> findings;

 private:
  void stopped(const Finding& finding) override { ADD_FAILURE() << finding.message; }
  void progress() override {}
};

}  // namespace presil::test
