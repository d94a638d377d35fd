// A core that passes everything on to another, for those that add a step.
#pragma once

#include <memory>
#include <utility>

#include "models/fpga/core.h"

namespace presil::fpga {

class CoreWrapper : public Core {
 public:
  explicit CoreWrapper(std::unique_ptr<Core> inner) : inner_(std::move(inner)) {}

  void write(const RegisterWrite& access, bool is_command) override {
    inner_->write(access, is_command);
    take_problems();
  }
  std::optional<std::uint64_t> read(std::uint32_t offset) override {
    return with_problems(inner_->read(offset));
  }
  std::uint64_t start(const Operation& operation, MemoryPort& memory) override {
    return with_problems(inner_->start(operation, memory));
  }
  Result finish(const Operation& operation, MemoryPort& memory) override {
    return with_problems(inner_->finish(operation, memory));
  }

 private:
  void take_problems() {
    for (Problem& problem : inner_->problems) problems.push_back(std::move(problem));
    inner_->problems.clear();
  }
  template <typename T>
  T with_problems(T result) {
    take_problems();
    return result;
  }

  std::unique_ptr<Core> inner_;
};

}  // namespace presil::fpga
