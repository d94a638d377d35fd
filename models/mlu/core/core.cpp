#include "models/mlu/core/core.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>

#include "models/mlu/core/machine.h"

namespace presil::mlu {
namespace {

// Boost's fiber class would unwind a stopped kernel's stack, which has no unwind tables.
using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using boost::context::detail::transfer_t;

constexpr std::uint64_t stack_bytes = 8 << 20;
constexpr std::uint64_t guard_bytes = 1 << 20;
constexpr std::size_t deepest_stack = 64;

}  // namespace

Core::Core(Machine& machine, int index) : machine_(machine), costs_(machine.costs()) {
  own_copy = index;
}

void Core::assign(const Assignment& assignment) {
  if (stack_ == nullptr) {
    stack_ = &machine_.allocate(Space::stack, stack_bytes);
    mprotect(stack_->begin - guard_bytes, guard_bytes, PROT_NONE);
  }
  job_ = assignment;
  job_.trace->task = identity.task_id;
  state_ = State::ready;
  read_junk_ = false;
  entry_frame = nullptr;
  accesses = far_loads = 0;
  machine_.memory().describe(*this);
  context_ = make_fcontext(stack_->begin + stack_bytes, stack_bytes, [](transfer_t from) {
    static_cast<Core*>(from.data)->run_task(from.fctx);
  });
}

void Core::run_task(void* scheduler) {
  context_ = scheduler;
  outer_frame_ = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  job_.entry(job_.arguments);
  record({});
  job_.trace->complete = true;
  state_ = State::finished;
  epoch_ += 2;
  jump_fcontext(context_, nullptr);
  __builtin_unreachable();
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
  context_ = jump_fcontext(context_, this).fctx;
  presil_mlu_core = nullptr;
  return turn_steps - budget;
}

void Core::yield() {
  if (recorded_budget_ != budget) record({});
  if (budget <= 0) ++epoch_;
  context_ = jump_fcontext(context_, nullptr).fctx;
}

void Core::barrier(const Builtin& builtin) {
  const int parties = job_.shape.parties(builtin.op, job_.member);
  if (parties == 0) return record({.kind = Step::Kind::sync, .op = Op::all_streams});

  record({.kind = Step::Kind::barrier, .op = builtin.op});
  epoch_ += 2;
  std::vector<Core*>& waiting =
      job_.gatherings[JobShape::meeting_place(builtin.op, job_.member)].waiting;
  waiting.push_back(this);
  state_ = State::waiting;
  waits_at_ = &builtin;
  if (std::ssize(waiting) == parties) {
    for (Core* core : waiting) core->state_ = State::ready;
    waiting.clear();
  }
  yield();
}

void* Core::redirect(void* address, std::uint64_t bytes, bool write, const Region* array) {
  const auto at = reinterpret_cast<std::uintptr_t>(address);
  const Access access{nullptr, {word(address), static_cast<std::int64_t>(bytes)}, write};
  const Object* const object = machine_.memory().find(at);
  if (bytes == 0) return address;
  if (array != nullptr) {
    if (is_checked() && !read_junk_) job_.checker->overrun(*this, access, *array);
    return machine_.sink(bytes);
  }

  if (object != nullptr && object->holds(at, bytes)) {
    if (object->absent && !write) {
      read_junk_ = true;
      store_limits = machine_.memory().no_limits();
    }
    return read_junk_ && write && object->space == Space::gdram ? machine_.sink(bytes) : address;
  }
  if (object == nullptr && !write && machine_.is_constant(at, bytes)) return address;
  if (read_junk_ || (object != nullptr && object->absent)) return machine_.sink(bytes);
  if (is_checked()) job_.checker->stray(*this, access);
  return address;
}

std::string Core::name() const {
  if (job_.shape.clusters == 0) return fmt::format("task {}", identity.task_id);
  if (is_memory_core()) {
    return fmt::format("the memory core of cluster {} (beside task {})", identity.cluster_id,
                       identity.task_id);
  }
  return fmt::format("task {} (cluster {}, core {})", identity.task_id, identity.cluster_id,
                     identity.core_id);
}

Stack Core::stack(const void* frame) const {
  Stack calls;
  auto at = reinterpret_cast<std::uintptr_t>(frame);
  while (stack_->holds(at, 2 * sizeof at) && calls.size() < deepest_stack) {
    const auto* const words = reinterpret_cast<const std::uintptr_t*>(at);
    if (words[0] == outer_frame_) {
      if (!calls.empty()) calls.pop_back();  // the function that unpacks the kernel's arguments
      break;
    }
    calls.push_back(words[1] - 1);
    if (words[0] <= at) break;
    at = words[0];
  }
  return calls;
}

bool Core::overflows_stack(std::uintptr_t address) const {
  return reinterpret_cast<std::uintptr_t>(stack_->begin) - address - 1 < guard_bytes;
}

}  // namespace presil::mlu
