#include "models/mlu/core/core.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <utility>

#include "models/base/other_stack.h"
#include "models/mlu/core/machine.h"

namespace presil::mlu {
namespace {

constexpr std::uint64_t stack_bytes = 8 << 20;
constexpr std::uint64_t guard_bytes = 1 << 20;

}  // namespace

Core::Core(Machine& machine, int index) : machine_(machine), costs_(machine.costs()) {
  own_copy = index;
}

void Core::assign(const Assignment& assignment) {
  const bool is_first_task = stack_ == nullptr;
  if (is_first_task) {
    stack_ = &machine_.allocate(Space::stack, stack_bytes);
    mprotect(stack_->begin - guard_bytes, guard_bytes, PROT_NONE);
  }
  // A launch that was stopped, or a call of exit, leaves a core in the middle of its kernel.
  const bool was_stopped = is_inside_kernel_;
  if (was_stopped) OtherStack::abandon(stack_->begin, stack_bytes);
  if (is_first_task || was_stopped) {
    is_inside_kernel_ = false;
    coroutine_.start({stack_->begin, stack_bytes}, [this] {
      run_task();
      coroutine_.suspend();
    });
  }
  job_ = assignment;
  job_.trace->task = identity.task_id;
  state_ = State::ready;
  read_junk_ = false;
  entry_frame = nullptr;
  accesses = far_loads = 0;
  operand_origin = argument_origin = 0;
  runs_checked_code = is_checked() || is_memory_core() ? 1 : 0;
  machine_.memory().describe(*this);
}

void Core::run_task() {
  outer_frame_ = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  is_inside_kernel_ = true;
  job_.entry(job_.arguments);
  is_inside_kernel_ = false;
  finish();
}

void Core::end_task() {
  finish();
  for (;;) coroutine_.suspend();
}

void Core::finish() {
  record({});
  job_.trace->complete = true;
  state_ = State::finished;
  epoch_ += 2;
}

// Scalar work at a task's end belongs to the kernel as a whole.
void Core::record_origin(const Step& step) {
  Origin& origin = job_.trace->origins.emplace_back();
  if (entry_frame == nullptr) return;
  origin.address = static_cast<const std::uintptr_t*>(entry_frame)[1] - 1;
  if (step.kind == Step::Kind::scalar) return;
  origin.builtin = called;
  origin.amount = call->n;
}

std::int64_t Core::resume() {
  recorded_budget_ = budget = turn_steps;
  presil_mlu_core = this;
  if (is_checked()) job_.checker->turn_begins(*this);
  const OtherStack in_use(stack_->begin, stack_bytes);
  coroutine_.resume();
  presil_mlu_core = nullptr;
  return turn_steps - budget + static_cast<std::int64_t>(std::exchange(weight_, 0));
}

void Core::yield() {
  if (recorded_budget_ != budget) record({});
  if (budget <= 0) ++epoch_;
  coroutine_.suspend();
  while (visitor_ != nullptr) {
    (*std::exchange(visitor_, nullptr))();
    coroutine_.suspend();
  }
}

void Core::visit(const std::function<void()>& function) {
  visitor_ = &function;
  presil_mlu_core = this;
  const OtherStack in_use(stack_->begin, stack_bytes);
  coroutine_.resume();
  presil_mlu_core = nullptr;
}

void Core::barrier(const Builtin& builtin) {
  const int participants = job_.shape.participants(builtin.op, job_.member);
  if (participants == 0) return record({.kind = Step::Kind::sync, .op = Op::all_streams});

  record({.kind = Step::Kind::barrier, .op = builtin.op});
  epoch_ += 2;
  std::vector<Core*>& waiting =
      job_.barriers[JobShape::barrier_slot(builtin.op, job_.member)].waiting;
  waiting.push_back(this);
  state_ = State::waiting;
  waits_at_ = &builtin;
  if (std::ssize(waiting) == participants) {
    for (Core* core : waiting) core->state_ = State::ready;
    if (is_checked()) job_.checker->barrier_released(waiting);
    waiting.clear();
  }
  yield();
}

void* Core::redirect(const Access& access, bool is_in_source) {
  const Region& region = access.region;
  void* const address = as(region.begin);
  if (region.bytes == 0) return address;
  Memory& memory = machine_.memory();
  Object* const object = memory.find(region.begin);
  if (object == nullptr) {
    const bool is_constant = !access.write && machine_.is_constant(region.begin, region.bytes);
    return is_constant || (is_in_source && !read_junk_) ? address : machine_.sink(region.bytes);
  }

  if (object->absent && is_memory_core() && is_in_source && !access.write) read_junk_ = true;
  const bool is_dropped = read_junk_ && access.write && object->space == Space::gdram;
  const bool goes_astray = !object->holds(region.begin, region.bytes) &&
                           (object->absent || !memory.harmless(region.begin, region.bytes));
  const bool is_excused = !is_in_source || read_junk_ || object->absent;
  if (is_dropped || (goes_astray && is_excused)) return machine_.sink(region.bytes);
  memory.reveal(*object);
  return address;
}

std::string Core::name(JobShape shape, std::int64_t job, int member) {
  if (shape.clusters == 0) return fmt::format("task {}", job);
  const int cluster = member / JobShape::cluster_width;
  const int core = member % JobShape::cluster_width - 1;
  const std::int64_t first = job * shape.tasks() + cluster * cores_per_cluster;
  return core < 0 ? fmt::format("the memory core of cluster {} (beside task {})", cluster, first)
                  : fmt::format("task {} (cluster {}, core {})", first + core, cluster, core);
}

Stack Core::stack(const void* frame) const {
  Stack calls;
  for_each_call(frame, deepest_stack, [&](std::uintptr_t call) { calls.push_back(call); });
  return calls;
}

bool Core::overflows_stack(std::uintptr_t address) const {
  const auto bottom = reinterpret_cast<std::uintptr_t>(stack_->begin);
  return address >= bottom - guard_bytes && address < bottom;
}

}  // namespace presil::mlu
