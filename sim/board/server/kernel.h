// Stands where Linux would: hands each request of a process to the part that it concerns.
#pragma once

#include "sim/board/drivers/machine.h"
#include "sim/board/server/mappings.h"

namespace presil::fpga {

// Each method may throw FinalFinding or Error.
class Kernel {
 public:
  explicit Kernel(Caller& caller);

  // Carries out the caller's request, and returns its result.
  std::int64_t handle();
  // Brings up to date what the board publishes beside its answers: its time and its state.
  void publish(link::Link& link);
  // The run's last process has ended.
  void finish();

  Machine& machine() { return *machine_; }

 private:
  std::int64_t handle_node_call();
  std::int64_t fork(bool is_exact);
  void report_crash();

  Caller& caller_;
  std::unique_ptr<Machine> machine_;
  System& board_ = machine_->system();
  CpuAccesses& cpu_ = machine_->cpu();
  KernelDriver& driver_ = machine_->driver();
  Mappings mappings_{board_, driver_};
  Reporter::Counter& simulated_ns_ = caller_.reporter().simulated_ns();
  std::uint64_t published_ns_ = 0;
};

}  // namespace presil::fpga
