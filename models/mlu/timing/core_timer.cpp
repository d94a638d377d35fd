#include "models/mlu/timing/core_timer.h"

#include <algorithm>

namespace presil::mlu {

CoreTimer::CoreTimer(const sc_core::sc_module_name& name, Dispatcher& dispatcher,
                     const TimingParameters& parameters)
    : sc_module(name),
      dispatcher_(dispatcher),
      costs_(parameters),
      task_start_(costs_.cycles(parameters.task_start_cycles)),
      barrier_(costs_.cycles(parameters.barrier_cycles)) {
  SC_METHOD(run);
  sensitive << enlisted_;
  dont_initialize();
}

void CoreTimer::enlist(int slot, int member, int core) {
  core_ = core;
  slot_ = slot;
  member_ = member;
  jobs_ = 0;
  enlisted_.notify(sc_core::SC_ZERO_TIME);
}

void CoreTimer::run() {
  Dispatcher::Slot& slot = dispatcher_.slot(slot_);
  for (bool going = true; going;) {
    if (phase_ == Phase::beginning) going = begin_job(slot);
    if (phase_ == Phase::playing) going = play(slot);
    if (phase_ == Phase::ending) going = end_job(slot);
  }
}

// Member 0 takes each job for the slot. After the last, the timer waits to be enlisted again.
bool CoreTimer::begin_job(Dispatcher::Slot& slot) {
  if (member_ == 0) {
    if (!reach(slot.clock)) return false;
    if (!dispatcher_.take_job(slot)) return await(dispatcher_.starve());
  }
  if (slot.jobs_taken == jobs_) return await(slot.changed);
  if (!slot.job) return false;
  ++jobs_;
  decode_ = slot.started + task_start_;
  phase_ = Phase::playing;
  return true;
}

bool CoreTimer::play(Dispatcher::Slot& slot) {
  Trace& trace = (*slot.job)[member_];
  while (trace.next != std::ssize(trace.steps) && perform(trace.steps[trace.next], slot)) {
    ++trace.next;
    scalar_done_ = false;
    dispatcher_.consumed_one();
  }
  if (trace.next * 2 > std::ssize(trace.steps)) {
    trace.steps.erase(trace.steps.begin(), trace.steps.begin() + trace.next);
    if (trace.wants_origins) {
      trace.origins.erase(trace.origins.begin(), trace.origins.begin() + trace.next);
    }
    trace.next = 0;
  }
  if (!trace.steps.empty()) return false;
  if (!trace.complete && !dispatcher_.abandoned) return await(dispatcher_.starve());

  tell(Lane::task, slot.started, all_done());
  slot.clock = std::max(slot.clock, all_done());
  if (--slot.running == 0 && member_ != 0) slot.changed.notify(sc_core::SC_ZERO_TIME);
  phase_ = Phase::ending;
  return true;
}

bool CoreTimer::end_job(Dispatcher::Slot& slot) {
  if (member_ == 0) {
    if (slot.running != 0) return await(slot.changed);
    dispatcher_.end_job(slot);
  }
  phase_ = Phase::beginning;
  return true;
}

bool CoreTimer::perform(const Step& step, Dispatcher::Slot& slot) {
  if (!scalar_done_) {
    if (step.scalar_used_memory) stall(Lane::wait, ordered_);
    stall(Lane::scalar, decode_ + step.scalar);
  }
  scalar_done_ = true;
  switch (step.kind) {
    case Step::Kind::scalar:
      return true;
    case Step::Kind::sync:
      stall(Lane::wait,
            step.op == Op::all_streams ? all_done() : done_[static_cast<std::size_t>(step.stream)]);
      return true;
    case Step::Kind::barrier:
      return meet(step.op, slot);
    default:
      return occupy(step);
  }
}

bool CoreTimer::meet(Op barrier, Dispatcher::Slot& slot) {
  Dispatcher::Barrier& state = slot.barriers[JobShape::barrier_slot(barrier, member_)];
  if (!waits_in_) {
    waits_in_ = state.round;
    dispatcher_.arrive(slot, state, dispatcher_.shape.participants(barrier, member_), all_done());
  }
  if (state.round == waits_in_ && !dispatcher_.abandoned) return await(slot.changed);
  waits_in_.reset();
  stall(Lane::wait, all_done());
  stall(Lane::barrier, std::max(decode_, state.released) + barrier_);
  return true;
}

bool CoreTimer::occupy(const Step& step) {
  const auto stream = static_cast<std::size_t>(step.stream);
  const bool async = step.kind == Step::Kind::async;
  const Picoseconds start = std::max({decode_, free_[stream], async ? 0 : ordered_});
  if (step.dram_bytes == 0) {
    done_[stream] = free_[stream] = start + step.busy;
  } else {
    if (!reach(start)) return false;
    // The latency of one transfer overlaps the next of the stream.
    free_[stream] = start + transfer(step);
    done_[stream] = free_[stream] + costs_.dram_latency();
  }
  tell(Lane(static_cast<std::size_t>(Lane::io) + stream), start,
       step.kind == Step::Kind::blocking ? done_[stream] : free_[stream], step.dram_bytes);
  if (!async) ordered_ = done_[stream];
  if (step.kind == Step::Kind::blocking) stall(Lane::wait, done_[stream]);
  return true;
}

void CoreTimer::stall(Lane lane, Picoseconds until) {
  tell(lane, decode_, until);
  decode_ = std::max(decode_, until);
}

void CoreTimer::send(Lane lane, Picoseconds start, Picoseconds end,
                     std::uint64_t dram_bytes) const {
  const Trace& trace = (*dispatcher_.slot(slot_).job)[member_];
  const Origin origin =
      lane == Lane::task ? Origin{.amount = trace.task} : trace.origins[trace.next];
  dispatcher_.listener->on_span(
      {core_, lane, start - dispatcher_.start, end - dispatcher_.start, origin, dram_bytes});
}

// How long the transfer takes among those of the other cores.
Picoseconds CoreTimer::transfer(const Step& step) {
  constexpr std::uint64_t longest = 1U << 31;
  dispatcher_.dram_bytes += step.dram_bytes;
  sc_core::sc_time delay = sc_core::sc_time::from_value(step.busy);
  for (std::uint64_t left = step.dram_bytes; left != 0; left -= payload_.get_data_length()) {
    tlm::tlm_phase phase = tlm::BEGIN_REQ;
    payload_.set_data_length(std::min(left, longest));
    dram->nb_transport_fw(payload_, phase, delay);
  }
  return delay.value();
}

bool CoreTimer::reach(Picoseconds time) {
  const Picoseconds now = sc_core::sc_time_stamp().value();
  if (time > now) next_trigger(sc_core::sc_time::from_value(time - now));
  return time <= now;
}

bool CoreTimer::await(const sc_core::sc_event& event) {
  next_trigger(event);
  return false;
}

Picoseconds CoreTimer::all_done() const { return std::max(decode_, std::ranges::max(done_)); }

}  // namespace presil::mlu
