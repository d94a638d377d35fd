// One MLU chip: its memories, its cores and their timing model.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "models/mlu/core/core.h"
#include "models/mlu/timing/timing_model.h"

namespace presil::mlu {

struct Launch {
  const Kernel* kernel = nullptr;
  const void* arguments = nullptr;
  std::uint32_t x = 1, y = 1, z = 1;  // x is a multiple of shape.tasks()
  JobShape shape;                     // of no more clusters than the chip has
  bool checked = true;                // needs a checker
  SpanListener* listener = nullptr;
};

struct Outcome {
  Picoseconds duration = 0;
  std::uint64_t dram_bytes = 0;
  bool stopped = false;
};

class VectorEngine;

// Not thread-safe, and only one Machine of a process may run at a time.
class Machine {
 public:
  Machine(Chip chip, Observer& observer);

  void attach(Checker& checker) { checker_ = &checker; }

  // A module must be loaded before its kernels run, and unloaded before its memory goes.
  void load(const Module& module);
  void unload(const Module& module);

  // Runs every task to its end, unless the observer is told that the launch has stopped.
  Outcome run(const Launch& launch);

  [[nodiscard]] const Chip& chip() const { return chip_; }
  [[nodiscard]] const Costs& costs() const { return costs_; }
  Memory& memory() { return memory_; }

  // What is offered each builtin of the vector unit before the model does it. Null for nothing.
  VectorEngine* vector_engine = nullptr;

  // For the cores.
  struct Bound {
    const Builtin* builtin = nullptr;
    void (*execute)(Core&, const Bound&, Arguments&) = nullptr;
    std::uint32_t (*loop)(const Arguments&) = nullptr;
  };
  [[nodiscard]] const Bound& bound(std::uint32_t id) const { return bound_[id]; }
  Object& allocate(Space space, std::uint64_t bytes, bool absent = false);
  // Zeros to load, and a place for a store that is dropped. Throws FinalFinding if they are too
  // many.
  void* sink(std::uint64_t bytes);
  // The bytes of constant data from this address to their end.
  [[nodiscard]] std::uint64_t constant_bytes(std::uintptr_t address) const;
  // The nearest constant that begins at or before the address. It has no bytes if there is none.
  [[nodiscard]] Constant constant_before(std::uintptr_t address) const;
  [[nodiscard]] bool is_constant(std::uintptr_t address, std::uint64_t bytes) const {
    return bytes <= constant_bytes(address);
  }
  // Counts toward the limit for a hang, and not toward time or a core's turn.
  void spend(std::uint64_t steps) { spent_ += steps; }
  // Ends the launch from a core, which is never resumed.
  [[noreturn]] void stop(Core& core, Finding&& finding);

 private:
  friend class Scheduler;

  void place(Variable& variable);

  Chip chip_;
  Observer& observer_;
  Checker* checker_ = nullptr;
  Costs costs_;
  Memory memory_;
  TimingModel timing_;
  std::deque<Core> cores_;  // cluster by cluster, the memory core first
  std::vector<Bound> bound_;
  std::vector<Variable*> exported_;
  std::map<const Variable*, std::vector<std::byte*>> copies_;
  std::map<std::uintptr_t, std::uint64_t, std::greater<>> constants_;
  std::byte* sink_;
  std::uint64_t spent_ = 0;
  std::optional<Finding> stop_;
};

}  // namespace presil::mlu
