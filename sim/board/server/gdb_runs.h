// Tells when gdb has started the program again, since each `run` gets a new board.
#pragma once

#include <sys/types.h>

#include <vector>

namespace presil::fpga {

class GdbRuns {
 public:
  explicit GdbRuns(pid_t run_pid) : run_pid_(run_pid) {}

  // Call it whenever a process joins the board.
  bool has_begun_another();

 private:
  pid_t run_pid_;
  std::vector<pid_t> debugged_;  // gdb's children when the first process joined
};

}  // namespace presil::fpga
