// Stays with the run until its last process has ended: shows its findings, passes signals on, and
// ends it when a process asks.
#pragma once

#include "sim/cli/board_process.h"
#include "sim/session/collector.h"
#include "util/os/process.h"

namespace presil::cli {

struct Ending {
  int wait_status = 0;  // of the command
  bool out_of_time = false;
  std::string places;      // then, a line for each thread that was in the program's own code
  int interrupted_by = 0;  // the signal that ended the wait for the command's background processes
};

struct Supervision {
  double seconds = 0;   // the time limit, unless it is 0. SIGALRM has the same effect
  bool may_end = true;  // else the command is left to end by itself, as a debugger must be
  BoardProcess* board = nullptr;  // started and stopped with the command
};

Ending supervise(const Command& command, SharedLog& log, Collector& collector,
                 const Supervision& how);

}  // namespace presil::cli
