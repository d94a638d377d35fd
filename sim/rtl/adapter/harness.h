// A design with all that surrounds it: clock, reset, the CPU on its register port, memory and the
// monitor. It is clocked only inside these calls. Each throws Fault if the design misbehaves.
#pragma once

#include "models/fpga/operation.h"
#include "sim/rtl/adapter/axi_memory.h"
#include "sim/rtl/adapter/pin_digest.h"
#include "sim/rtl/plugin/design.h"
#include "sim/rtl/waves/tap.h"

namespace presil::rtl {

class Harness {
 public:
  // Cycles without a transfer that make a hang. More than any latency that a board may have.
  static constexpr std::uint64_t timeout_cycles = 100'000;

  Harness(const Plugin& plugin, const StallPlan& plan, std::uint64_t period_ps);

  void reset(int cycles = 16);
  void write(const fpga::RegisterWrite& access);
  std::uint64_t read(std::uint32_t offset);

  // Traces the design if the run has --waves. Call it before the first cycle. Throws Error.
  void send_waves(const Settings& settings);
  // Call before each use of the design: --waves-ops may have it traced from here on, or no longer.
  void choose_tracing();

  // Stalls and waves from here on are those of this operation.
  void seed(std::uint64_t operation);

  // Lets the design reach memory, and counts cycles from 0. The stalls start again, so that they do
  // not depend on how many registers were written.
  void begin(const fpga::Operand& output, fpga::DeviceMemory& memory, std::uint32_t latency);
  void run_to_interrupt(const fpga::Operation& operation);
  void end();

  // From begin() to end(): handshakes and their cycles, and what the design drove while it was
  // valid and strobed. Read data is left out, since beats hold bytes that belong to no operand.
  void keep_digests() { keeps_digests_ = true; }
  std::uint64_t digest() { return keeps_digests_ ? digest_.value() : 0; }

  // Runs the design's final blocks.
  void finish();

  // A cycle of this operation, with the design's own $time at its end: "cycle 104 (1520 ns)".
  [[nodiscard]] std::string when(std::uint64_t cycle) const;

  void clock() {
    if (tracing_) [[unlikely]]
      label_cycle();
    if (const char* why = design_.cycle(pins_)) stopped(why);
    monitor_.observe(pins_);
    if (digesting_) add_to_digest();
    memory_.step(pins_, cycle_++);
  }

  [[nodiscard]] std::uint64_t cycle() const { return cycle_; }
  [[nodiscard]] const Pins& pins() const { return pins_; }
  [[nodiscard]] const AxiMemory& memory() const { return memory_; }
  Design& design() { return design_; }

 private:
  [[noreturn]] static void stopped(const char* why);
  [[noreturn]] void hung(const fpga::Operation& operation) const;
  void label_cycle();
  void add_to_digest();
  void await_response(Small& ready, const Small& valid, const Small& response, Stalls& stalls,
                      const char* channel, std::uint32_t offset);

  StallPlan plan_;
  std::uint32_t beat_bytes_;
  Design design_;
  Pins pins_;
  AxiMonitor monitor_;
  AxiMemory memory_;
  std::uint64_t period_ps_;
  std::uint64_t earlier_cycles_ = 0;  // since the design was made
  std::uint64_t cycle_ = 0;
  std::uint32_t latency_ = 0;
  std::uint64_t operation_ = 0;
  Stalls aw_, w_, b_, ar_, r_;
  bool keeps_digests_ = false;
  bool digesting_ = false;
  PinDigest digest_;
  std::unique_ptr<WaveTap> tap_;
  bool tracing_ = false;
  bool running_ = false;  // between begin() and end()
};

}  // namespace presil::rtl
