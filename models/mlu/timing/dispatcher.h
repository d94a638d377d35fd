// Hands each job to the first slot that is free, and holds the barriers of the jobs in progress.
//
// The cores run ahead of the timing model and leave their steps in traces. A timer that has caught
// up with its core pauses the simulation, so that time passes in order. If the backlog is then
// still too long, the others go on without it; it keeps its own clock and catches up later.
#pragma once

#include <deque>
#include <memory>
#include <systemc>
#include <vector>

#include "models/mlu/timing/timing_model.h"

namespace presil::mlu {

class Dispatcher {
 public:
  struct Barrier {
    int arrived = 0;
    std::uint64_t round = 0;
    Picoseconds latest = 0;
    Picoseconds released = 0;
  };

  // A core for Block jobs, or the clusters of one Union job.
  struct Slot {
    std::unique_ptr<Job> job;
    std::uint64_t jobs_taken = 0;
    Picoseconds started = 0;
    Picoseconds clock = 0;  // when the members that have finished the job did so
    int running = 0;
    std::vector<Barrier> barriers;
    sc_core::sc_event changed;
  };

  explicit Dispatcher(int slots) : slots_(slots) {}

  // From outside the simulation.
  void begin(JobShape shape, int slots, std::uint64_t jobs);
  Job& add_job();
  // Until a timer starves, or else past those that do until only this much backlog is left.
  static constexpr std::int64_t in_order = INT64_MIN;
  void run(std::int64_t leave_backlog);
  void abandon();

  // From the timers.
  Slot& slot(int index) { return slots_[index]; }
  // False if the cores have not begun the next job. The slot gets none if the launch has no more.
  bool take_job(Slot& slot);
  void end_job(Slot& slot);
  // The event after which a timer that has caught up with its core should look again.
  const sc_core::sc_event& starve();
  void consumed_one() {
    if (--backlog == pause_at_) sc_core::sc_pause();
  }
  // The barrier opens when its round has changed.
  void arrive(Slot& slot, Barrier& state, int participants, Picoseconds arrival);

  JobShape shape;
  std::int64_t backlog = 0;  // steps that are not yet consumed
  SpanListener* listener = nullptr;
  Picoseconds start = 0;
  Picoseconds end = 0;
  std::uint64_t dram_bytes = 0;
  bool abandoned = false;

 private:
  std::vector<Slot> slots_;
  std::deque<std::unique_ptr<Job>> waiting_;
  std::vector<std::unique_ptr<Job>> spare_;
  std::uint64_t jobs_left_ = 0;
  std::int64_t pause_at_ = in_order;
  sc_core::sc_event fed_;
};

}  // namespace presil::mlu
