// A design with the ports of the Paddle boards, in an Adapter. Its register accesses return when
// they have ended. Each method that clocks it throws FinalFinding if the design misbehaves.
#pragma once

#include <functional>

#include "models/fpga/operation.h"
#include "sim/rtl/adapter/adapter.h"

namespace presil::rtl {

class FpgaDesign {
 public:
  // Cycles without a transfer that make a hang. More than any latency that a board may have.
  static constexpr std::uint64_t timeout_cycles = 100'000;

  // The plugin and the memory must outlive it. Throws Error.
  FpgaDesign(const Plugin& plugin, const Settings& settings, std::uint64_t period_ps,
             Memory& memory);

  void write(const fpga::RegisterWrite& access);
  // The whole register at that offset.
  std::uint64_t read(std::uint32_t offset);
  // Lets at least one cycle pass, and at most that many. It returns when irq_o changes.
  void run(std::uint64_t cycles);

  [[nodiscard]] std::uint64_t cycle() const { return adapter_.cycle(); }
  Adapter& adapter() { return adapter_; }
  MemoryPort& memory_port() { return adapter_.master(0); }

  // Called after each cycle in which irq_o rose, also in the middle of an access.
  std::function<void()> on_interrupt = [] {};

 private:
  void transfer(const CpuPort::Access& access);

  PinList pins_;
  Wiring wiring_;
  Adapter adapter_;
};

}  // namespace presil::rtl
