// A family of boards, with its kernel drivers: all that the board's process hands requests to.
#pragma once

#include "sim/board/drivers/kernel_driver.h"

namespace presil::fpga {

// Each method may throw FinalFinding or Error.
class Machine {
 public:
  virtual ~Machine() = default;

  virtual System& system() = 0;
  virtual CpuAccesses& cpu() = 0;
  virtual KernelDriver& driver() = 0;

  // Called before each request of a process that has joined.
  virtual void before_request() {}
  virtual void on_fork(const Process& /*child*/) {}

  // As link::Call describes them. A driver whose nodes never block gets no wait.
  virtual bool sleep(std::uint64_t ns) = 0;
  virtual bool wait(std::uint64_t /*ns*/, bool /*has_only_nodes*/) { return true; }

  // Brings up to date what the link says beside the answer.
  virtual void publish(link::Link& link) = 0;

  // After no request for that long, unless it is 0, on_silence is called.
  [[nodiscard]] virtual std::uint64_t patience_ns() const { return 0; }
  virtual void on_silence() {}
};

std::unique_ptr<Machine> make_paddle_machine(Caller& caller);

}  // namespace presil::fpga
