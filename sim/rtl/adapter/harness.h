// A design with all that surrounds it: clock, reset, the CPU on its register port, memory and the
// monitor. It is clocked only inside these calls. Each throws FinalFinding if the design
// misbehaves.
#pragma once

#include "models/fpga/operation.h"
#include "sim/rtl/adapter/simulation.h"
#include "sim/rtl/axi/axi_memory.h"

namespace presil::rtl {

class Harness {
 public:
  // Cycles without a transfer that make a hang. More than any latency that a board may have.
  static constexpr std::uint64_t timeout_cycles = 100'000;

  Harness(const Plugin& plugin, const StallPlan& plan, std::uint64_t period_ps);

  void reset(int cycles = Simulation::reset_cycles);
  void write(const fpga::RegisterWrite& access);
  std::uint64_t read(std::uint32_t offset);

  // Stalls and waves from here on are those of this operation.
  void seed(std::uint64_t operation);
  [[nodiscard]] std::uint64_t operation() const { return operation_; }

  // Lets the design reach memory, and counts cycles from 0. The stalls start again, so that they do
  // not depend on how many registers were written.
  void begin(const fpga::Operand& output, fpga::DeviceMemory& memory, std::uint32_t latency);
  void run_to_interrupt(const fpga::Operation& operation);
  void end();

  void clock() {
    simulation.clock(pins_, running_);
    monitor_.observe(pins_);
    if (digesting_) add_to_digest();
    memory_.step(pins_, cycle());
    simulation.count_cycle();
  }

  [[nodiscard]] std::uint64_t cycle() const { return simulation.cycle(); }
  [[nodiscard]] const Pins& pins() const { return pins_; }
  [[nodiscard]] const AxiMemory& memory() const { return memory_; }

  // Its digest runs from begin() to end(): handshakes and their cycles, and what the design drove
  // while it was valid and strobed. Read data is left out, since beats hold bytes that belong to no
  // operand.
  Simulation simulation;

 private:
  [[noreturn]] void hung(const fpga::Operation& operation) const;
  void add_to_digest();
  void await_response(Small& ready, const Small& valid, const Small& response, Stalls& stalls,
                      const char* channel, std::uint32_t offset);

  StallPlan plan_;
  std::uint32_t beat_bytes_;
  Pins pins_;
  AxiMonitor monitor_;
  AxiMemory memory_;
  std::uint32_t latency_ = 0;
  std::uint64_t operation_ = 0;
  Stalls aw_, w_, b_, ar_, r_;
  bool digesting_ = false;
  bool running_ = false;  // between begin() and end()
};

}  // namespace presil::rtl
