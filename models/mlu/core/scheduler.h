// Runs one launch. As many jobs as the chip has room for are in progress at once, and their cores
// take turns in a fixed order.
#pragma once

#include <vector>

#include "models/mlu/core/machine.h"

namespace presil::mlu {

class Scheduler {
 public:
  // `variables` are those that the kernel can reach, already placed.
  Scheduler(Machine& machine, const Launch& launch, const std::vector<Variable*>& variables);

  Outcome run();

 private:
  struct Slot {
    std::vector<Core*> cores;
    std::vector<Barrier> barriers;
    int running = 0;
    bool used = false;
  };

  void run_jobs();
  void start_job(Slot& slot);
  void initialise(const Core& core, int member) const;
  void fill_with_junk(const Core& core) const;
  void take_turns(Slot& slot);
  void report_stop();
  void report_deadlock(const Slot& slot);
  void report_hang(const Core& core);

  Machine& machine_;
  const Launch& launch_;
  std::vector<Variable*> initialised_;    // each task finds these at their initial values
  std::vector<Variable*> uninitialised_;  // of a core or a cluster
  std::uint64_t jobs_;
  std::uint64_t jobs_started_ = 0;
  std::vector<Slot> slots_;
  Core* stopped_core_ = nullptr;  // the one that stopped the launch, unless it crashed
  std::uint64_t work_ = 0;
  std::uint64_t work_at_last_end_ = 0;
  std::uint64_t work_at_last_progress_ = 0;
};

}  // namespace presil::mlu
