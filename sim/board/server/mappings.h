// mmap, munmap and mprotect on the device nodes, and the life of the buffers behind them. A buffer
// that mmap has allocated lives until no process has any page of it.
#pragma once

#include <unordered_set>

#include "sim/board/drivers/kernel_driver.h"

namespace presil::fpga {

class Mappings {
 public:
  Mappings(System& board, KernelDriver& driver)
      : board_(board), caller_(board.caller()), driver_(driver) {}

  // Each works on the caller's request, and returns -errno on failure.
  long map();
  long unmap();
  long protect();

  // The caller has called exit(), and run its last destructor.
  void on_exit();
  // Frees what only processes that have ended still had.
  void clean_up_ended_processes();
  // At the run's end.
  void clean_up_all_processes();

 private:
  [[nodiscard]] int refusal_of_mode();
  void clean_up(Process& process);
  void report_leaks(const std::vector<Buffer*>& buffers);
  [[nodiscard]] bool is_callers_alone(const Buffer& buffer) const;

  System& board_;
  Caller& caller_;
  KernelDriver& driver_;
  // Buffers that are no leak, since a process has unmapped them or they have been reported; and
  // those that were still mapped when the process that allocated them called exit().
  std::unordered_set<const Buffer*> excused_;
  std::unordered_set<const Buffer*> abandoned_;
};

}  // namespace presil::fpga
