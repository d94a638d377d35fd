// A design with the ports of the Paddle boards, in an Adapter. Its register accesses return when
// they have ended. Each method that clocks it throws FinalFinding if the design misbehaves.
#pragma once

#include <array>
#include <functional>

#include "models/fpga/operation.h"
#include "models/fpga/register_map.h"
#include "sim/rtl/adapter/adapter.h"

namespace presil::rtl {

class FpgaDesign {
 public:
  // Cycles without a transfer that make a hang. More than any latency that a board may have.
  static constexpr std::uint64_t timeout_cycles = 100'000;
  // irq_o may come from flops behind the interrupt register.
  static constexpr std::uint64_t max_cycles_of_line_delay = 8;

  // The plugin and the memory must outlive it. Throws Error.
  FpgaDesign(const Plugin& plugin, const Settings& settings, std::uint64_t period_ps,
             Memory& memory);

  // How an access is made, where that is not as a driver makes it.
  struct Manner {
    std::uint8_t byte_enables = 0xFF;  // of a write: bit N is for its byte N
    bool is_prompt = false;            // the CPU adds no delay
    bool may_be_refused = false;       // an error response is no finding, and a read then gives 0
  };

  void write(const fpga::RegisterWrite& access) { write(access, {}); }
  void write(const fpga::RegisterWrite& access, const Manner& manner);
  // The whole register at that offset.
  std::uint64_t read(std::uint32_t offset) { return read(offset, {}); }
  std::uint64_t read(std::uint32_t offset, const Manner& manner);
  // The bytes that have been written to that register since the reset; the others are 0.
  [[nodiscard]] std::uint64_t written(std::uint32_t offset) const {
    return written_.at(offset / fpga::register_bytes);
  }
  void reset();
  // Lets cycles pass until the register port is as it is before any access.
  void take_waiting_response();
  // Lets at least one cycle pass, and at most that many. It returns when irq_o changes.
  void run(std::uint64_t cycles);

  [[nodiscard]] std::uint64_t cycle() const { return adapter_.cycle(); }
  Adapter& adapter() { return adapter_; }
  MemoryPort& memory_port() { return adapter_.master(0); }

  // Called after each cycle in which irq_o rose, also in the middle of an access.
  std::function<void()> on_interrupt = [] {};

 private:
  // Returns false if the design refuses it.
  bool transfer(const CpuPort::Access& access, bool may_be_refused);

  PinList pins_;
  Wiring wiring_;
  Adapter adapter_;
  std::array<std::uint64_t, fpga::register_page_bytes / fpga::register_bytes> written_{};
};

// "EW_CMD (0xf00)", or "offset 0x100".
std::string name_of_register(std::uint32_t offset);
// The words of a finding, with both values.
std::string describe_wrong_read(std::uint32_t offset, std::uint64_t value, std::uint64_t expected);

}  // namespace presil::rtl
