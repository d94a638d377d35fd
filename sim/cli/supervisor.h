// Stays with the program: shows its findings, passes signals on, and ends it when a process asks.
#pragma once

#include "sim/session/collector.h"
#include "util/os/process.h"

namespace presil::cli {

struct Ending {
  int wait_status = 0;
  bool out_of_time = false;
  std::string places;  // then, a line for each thread that was in the program's own code
};

// Runs the command to its end, or for that many seconds if they are not 0. SIGALRM has the same
// effect. With `may_end` false the command is left to end by itself, as a debugger must be.
Ending supervise(const Command& command, SharedLog& log, Collector& collector, bool may_end,
                 double seconds);

}  // namespace presil::cli
