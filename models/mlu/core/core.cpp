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
  // A launch that was stopped leaves its cores in the middle of their tasks.
  const bool was_stopped = state_ != State::finished;
  if (was_stopped) OtherStack::abandon(stack_->begin, stack_bytes);
  if (is_first_task || was_stopped) {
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
  machine_.memory().describe(*this, is_checked());
}

void Core::run_task() {
  outer_frame_ = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  job_.entry(job_.arguments);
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

void* Core::redirect(const Access& access) {
  void* const address = as(access.region.begin);
  const std::uint64_t bytes = access.region.bytes;
  Object* const object = machine_.memory().find(access.region.begin);
  if (bytes == 0) return address;
  const bool absent = object != nullptr && object->absent;
  if (object != nullptr && object->holds(access.region.begin, bytes)) {
    if (absent && !access.write) {
      read_junk_ = true;
      store_limits = machine_.memory().stack_limits();
    }
    if (read_junk_ && access.write && object->space == Space::gdram) return machine_.sink(bytes);
    machine_.memory().reveal(*object);
  } else if (object == nullptr && !access.write &&
             machine_.is_constant(access.region.begin, bytes)) {
    return address;
  } else if (read_junk_ || absent) {
    return machine_.sink(bytes);
  }
  return is_checked() && !read_junk_ && !absent ? nullptr : address;
}

void* Core::overrun(const Access& access, const Region& array) {
  if (access.region.bytes == 0) return as(access.region.begin);
  if (is_checked() && !read_junk_) job_.checker->overrun(*this, access, array);
  return machine_.sink(access.region.bytes);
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
