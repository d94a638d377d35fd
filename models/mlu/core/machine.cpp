#include "models/mlu/core/machine.h"

#include <fmt/core.h>

#include <cstring>
#include <span>

#include "models/mlu/core/execute.h"
#include "models/mlu/core/scheduler.h"
#include "util/os/error.h"

namespace presil::mlu {
namespace {

constexpr std::uint64_t sink_bytes = 4 << 20;

}  // namespace

Machine::Machine(Chip chip, Observer& observer)
    : chip_(std::move(chip)),
      observer_(observer),
      costs_(chip_.timing),
      timing_(chip_),
      sink_(allocate(Space::nram, sink_bytes, true).begin) {
  for (int i = 0; i < chip_.clusters * JobShape::cluster_width; ++i) cores_.emplace_back(*this, i);
  for (const Builtin& builtin : builtins()) bound_.push_back(bind(builtin, chip_.generation()));
}

void Machine::load(const Module& module) {
  for (const Constant& constant : std::span(module.constants, module.constant_count)) {
    std::uint64_t& bytes = constants_[reinterpret_cast<std::uintptr_t>(constant.begin)];
    bytes = std::max(bytes, constant.bytes);
  }
  exported_.insert(exported_.end(), module.exported_variables,
                   module.exported_variables + module.exported_variable_count);
}

void Machine::unload(const Module& module) {
  for (const Constant& constant : std::span(module.constants, module.constant_count)) {
    constants_.erase(reinterpret_cast<std::uintptr_t>(constant.begin));
  }
  const auto forget = [&](std::span<Variable* const> variables) {
    for (Variable* variable : variables) {
      std::erase(exported_, variable);
      for (const std::byte* copy : copies_[variable]) {
        Object& object = *memory_.find(word(copy));
        if (!object.live) continue;
        if (checker_ != nullptr) checker_->releasing(object);
        memory_.release(object);
      }
      copies_.erase(variable);
    }
  };
  forget({module.exported_variables, module.exported_variable_count});
  for (const Kernel& kernel : std::span(module.kernels, module.kernel_count)) {
    forget({kernel.variables, kernel.variable_count});
  }
}

Outcome Machine::run(const Launch& launch) {
  std::vector<Variable*> variables = exported_;
  variables.insert(variables.end(), launch.kernel->variables,
                   launch.kernel->variables + launch.kernel->variable_count);
  for (Variable* variable : variables) place(*variable);
  if (launch.checked) checker_->begin(launch, variables);
  const Outcome outcome = Scheduler(*this, launch, variables).run();
  if (launch.checked) checker_->end();
  return outcome;
}

// A GDRAM variable exists once. Of the others each core has its own, which a Union job replaces by
// the memory core's for SRAM.
void Machine::place(Variable& variable) {
  std::vector<std::byte*>& copies = copies_[&variable];
  while (copies.size() < cores_.size()) {
    const bool shared = variable.space == Space::gdram;
    if (shared && !copies.empty()) {
      copies.push_back(copies.front());
      continue;
    }
    const bool absent = copies.size() % JobShape::cluster_width == 0 &&
                        (variable.space == Space::nram || variable.space == Space::wram);
    Object& object = allocate(variable.space, variable.bytes, absent);
    object.variable = &variable;
    copies.push_back(object.begin);
    if (shared && variable.initial != nullptr) {
      std::memcpy(object.begin, variable.initial, variable.bytes);
    }
  }
  variable.copies = copies.data();
}

Object& Machine::allocate(Space space, std::uint64_t bytes, bool absent) {
  Object* const object = memory_.allocate(space, bytes, absent);
  if (object == nullptr) throw Error("the MLU's address space is used up");
  return *object;
}

void* Machine::sink(std::uint64_t bytes) {
  if (bytes > sink_bytes) {
    throw FinalFinding({.kind = Kind::out_of_bounds,
                        .message = fmt::format("cannot go on after a stray {} bytes", bytes)});
  }
  return std::memset(sink_, 0, bytes);
}

Constant Machine::constant_before(std::uintptr_t address) const {
  const auto found = constants_.lower_bound(address);
  if (found == constants_.end()) return {};
  return {reinterpret_cast<const void*>(found->first), found->second};
}

std::uint64_t Machine::constant_bytes(std::uintptr_t address) const {
  const Constant constant = constant_before(address);
  const std::uint64_t offset = address - reinterpret_cast<std::uintptr_t>(constant.begin);
  return constant.bytes - std::min(constant.bytes, offset);
}

void Machine::stop(Core& core, Finding&& finding) {
  // This never returns, so no local object may be left holding memory.
  stop_ = std::move(finding);
  stop_->rule = "stopped";
  stop_->message = fmt::format("{}: {}", core.name(), stop_->message);
  stop_->stack = core.stack();
  for (;;) core.yield();
}

}  // namespace presil::mlu
