// One core, as a coroutine that runs compiled kernel code.
//
// Its turn ends at a barrier, at an atomic, and after a fixed amount of work, so the order in which
// cores run depends on the program alone. The memory core runs the same kernel as the others, and
// skips what needs NRAM or WRAM.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>

#include "models/mlu/core/coroutine.h"
#include "models/mlu/core/memory.h"
#include "models/mlu/core/observer.h"

namespace presil::mlu {

class Machine;

// Cores that wait at one barrier.
struct Barrier {
  std::vector<Core*> waiting;
};

struct Assignment {
  Entry entry = nullptr;
  const void* arguments = nullptr;
  JobShape shape;
  int member = 0;  // of the job
  Trace* trace = nullptr;
  Barrier* barriers = nullptr;  // of the job, by barrier slot
  Checker* checker = nullptr;   // null in an unchecked launch
  bool wide_wram = false;       // as in Kernel
};

class Core : public CoreState {
 public:
  enum class State : std::uint8_t { finished, ready, waiting };

  Core(Machine& machine, int index);

  // From the scheduler. The caller sets the identity and the cluster's copy.
  void assign(const Assignment& assignment);
  // Runs one turn, and returns the work done, in units of a scalar step.
  std::int64_t resume();

  // Calls a function on top of its suspended kernel, where a debugger then finds that.
  void visit(const std::function<void()>& function);

  // From code that runs on this core.
  void record(Step step) {
    step.scalar = costs_.scalar(recorded_budget_ - budget, accesses, far_loads);
    step.scalar_used_memory = accesses != 0;
    job_.trace->steps.push_back(step);
    if (job_.trace->wants_origins) record_origin(step);
    weight_ += access_weight * accesses + (step.busy >> busy_weight_shift);
    worked_ += step.scalar + step.busy;
    accesses = far_loads = 0;
    recorded_budget_ = budget -= step_work;
  }
  void announce(const Builtin& builtin, Stream stream, bool async,
                std::initializer_list<Access> touched) const {
    if (is_checked()) job_.checker->operation(*this, {builtin, *call, stream, async, touched});
  }
  void probe(const Builtin& builtin, const Access& access) const {
    if (is_checked()) job_.checker->probe(*this, builtin, access);
  }
  void announce_empty(const Builtin& builtin, const char* argument) const {
    if (is_checked()) job_.checker->empty(*this, builtin, argument);
  }
  // Another for each call and each core.
  std::int64_t next_seed() { return static_cast<std::int64_t>(own_copy << 40 | ++seeds_); }
  void yield();
  void barrier(const Builtin& builtin);
  // Ends its task from the middle of the kernel.
  [[noreturn]] void end_task();
  // Where a plain access goes: to its own address, or to the machine's sink if it is dropped.
  void* redirect(const Access& access, bool is_in_source);

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] bool is_memory_core() const { return identity.core_id == memory_core_id; }
  [[nodiscard]] bool is_checked() const { return job_.checker != nullptr; }
  [[nodiscard]] const Assignment& assignment() const { return job_; }
  [[nodiscard]] Machine& machine() const { return machine_; }
  [[nodiscard]] const Costs& costs() const { return costs_; }
  [[nodiscard]] const Builtin* waits_at() const { return waits_at_; }

  // A memory core that has read NRAM computes on junk; what it then stores to GDRAM is dropped.
  [[nodiscard]] bool has_read_junk() const { return read_junk_; }

  // What its recorded work would take, one thing after another and with no waiting.
  [[nodiscard]] Picoseconds worked() const { return worked_; }

  // Has risen by 2 once the core has run a whole turn more, met a barrier or ended its task.
  [[nodiscard]] std::uint64_t epoch() const { return epoch_; }

  // "task 3 (cluster 0, core 3)"
  [[nodiscard]] std::string name() const {
    return name(job_.shape, identity.task_id / job_.shape.tasks(), job_.member);
  }
  static std::string name(JobShape shape, std::int64_t job, int member);

  // The frame of the simulator's function that the kernel has called, or null outside one.
  const void* entry_frame = nullptr;
  // The builtin that it has called last, and its arguments while that runs.
  const Builtin* called = nullptr;
  const Arguments* call = nullptr;
  // The kernel's calls, from a frame outward.
  static constexpr std::size_t deepest_stack = 64;
  template <typename Visit>
  void for_each_call(const void* frame, std::size_t max_calls, Visit visit) const {
    auto at = reinterpret_cast<std::uintptr_t>(frame);
    for (; max_calls != 0 && stack_->holds(at, 2 * sizeof at); --max_calls) {
      const auto* const words = reinterpret_cast<const std::uintptr_t*>(at);
      // The last call is that of the function which unpacks the kernel's arguments.
      const bool goes_on = words[0] > at && stack_->holds(words[0], 2 * sizeof at);
      if (words[0] == outer_frame_ ||
          (goes_on && *reinterpret_cast<const std::uintptr_t*>(words[0]) == outer_frame_))
        return;
      visit(words[1] - 1);
      if (!goes_on) return;
      at = words[0];
    }
  }
  [[nodiscard]] Stack stack(const void* frame) const;
  [[nodiscard]] Stack stack() const { return stack(entry_frame); }
  [[nodiscard]] bool overflows_stack(std::uintptr_t address) const;

 private:
  static constexpr std::int64_t turn_steps = 1 << 16;
  static constexpr std::int64_t step_work = 256;  // what a builtin takes from the turn
  // Toward a hang, accesses and builtins also count for about what they cost the host.
  static constexpr std::int64_t access_weight = 8;
  static constexpr int busy_weight_shift = 7;

  // Stacks end at its frame, and sim/cli/in_gdb.py knows its name.
  [[gnu::noinline]] void run_task();
  void finish();
  void record_origin(const Step& step);

  Machine& machine_;
  const Costs& costs_;
  Assignment job_;
  State state_ = State::finished;
  Object* stack_ = nullptr;
  Coroutine coroutine_;
  std::uintptr_t outer_frame_ = 0;
  std::int64_t recorded_budget_ = 0;
  std::uint64_t weight_ = 0;
  Picoseconds worked_ = 0;
  std::uint64_t epoch_ = 0;
  std::uint64_t seeds_ = 0;
  const Builtin* waits_at_ = nullptr;
  const std::function<void()>* visitor_ = nullptr;
  bool read_junk_ = false;
  bool is_inside_kernel_ = false;
};

}  // namespace presil::mlu
