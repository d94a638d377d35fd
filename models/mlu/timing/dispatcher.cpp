#include "models/mlu/timing/dispatcher.h"

#include <algorithm>

namespace presil::mlu {

void Dispatcher::begin(JobShape new_shape, int slots, std::uint64_t jobs) {
  shape = new_shape;
  jobs_left_ = jobs;
  backlog = 0;
  dram_bytes = 0;
  abandoned = false;
  start = end = sc_core::sc_time_stamp().value();
  waiting_.clear();
  for (int i = 0; i < slots; ++i) {
    slots_[i].clock = end;
    slots_[i].jobs_taken = 0;
    slots_[i].running = 0;
    slots_[i].barriers.assign(shape.barrier_slots(), {});
  }
}

Job& Dispatcher::add_job() {
  if (spare_.empty()) spare_.push_back(std::make_unique<Job>());
  Job& job = *waiting_.emplace_back(std::move(spare_.back()));
  spare_.pop_back();
  job.resize(shape.cores());
  for (Trace& trace : job) {
    trace.steps.clear();
    trace.origins.clear();
    trace.wants_origins = listener != nullptr;
    trace.next = 0;
    trace.complete = false;
  }
  return job;
}

void Dispatcher::run(std::int64_t leave_backlog) {
  pause_at_ = leave_backlog;
  fed_.notify(sc_core::SC_ZERO_TIME);
  sc_core::sc_start();
}

void Dispatcher::abandon() {
  abandoned = true;
  for (Slot& slot : slots_) slot.changed.notify(sc_core::SC_ZERO_TIME);
}

bool Dispatcher::take_job(Slot& slot) {
  if (waiting_.empty() && jobs_left_ != 0 && !abandoned) return false;
  ++slot.jobs_taken;
  if (shape.cores() > 1) slot.changed.notify(sc_core::SC_ZERO_TIME);
  if (waiting_.empty()) return true;
  slot.job = std::move(waiting_.front());
  waiting_.pop_front();
  --jobs_left_;
  slot.started = slot.clock;
  slot.running = shape.cores();
  return true;
}

void Dispatcher::end_job(Slot& slot) {
  end = std::max(end, slot.clock);
  // A long trace gives its memory back, so that spare jobs hold little.
  for (Trace& trace : *slot.job) {
    if (trace.steps.capacity() > 1024) trace = Trace();
  }
  spare_.push_back(std::move(slot.job));
}

const sc_core::sc_event& Dispatcher::starve() {
  if (pause_at_ == in_order) sc_core::sc_pause();
  return fed_;
}

void Dispatcher::arrive(Slot& slot, Barrier& state, int participants, Picoseconds arrival) {
  state.latest = std::max(state.latest, arrival);
  if (++state.arrived != participants) return;
  state = {.round = state.round + 1, .released = state.latest};
  slot.changed.notify(sc_core::SC_ZERO_TIME);
}

}  // namespace presil::mlu
