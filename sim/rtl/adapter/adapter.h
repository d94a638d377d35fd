// One design with all that surrounds it: its clocks, its reset, the CPU at its slave ports, memory
// at its master ports, and its interrupt line. Cycles are those of the board's clock.
#pragma once

#include <deque>
#include <functional>

#include "sim/rtl/adapter/clock_domains.h"

namespace presil::rtl {

class Adapter {
 public:
  // What it refers to must outlive the adapter.
  struct Setup {
    std::string name;  // for findings
    const Plugin& plugin;
    const PinList& pins;
    const Wiring& wiring;
    bool starts_random = true;  // or else each variable with no initial value starts as 0
    std::uint64_t period_ps;
    std::uint32_t memory_latency_cycles;
    std::uint64_t stall_key;  // tells its stalls from those of another design
    Ports::MemoryFor memory_for;
    std::vector<ClockRate> clock_rates = {};
    std::string port_prefix = {};  // for the names of coverage bins
  };

  // Throws Error.
  Adapter(const Setup& setup, const Settings& settings);

  // Xilinx's cores ask for 16.
  static constexpr int cycles_in_reset = 32;

  // It may come again between two accesses. Each clock has at least that many cycles, which are not
  // counted. Throws FinalFinding.
  void reset(int cycles = cycles_in_reset);

  // Clocks the design for at most that many cycles, and returns how many it was. It stops after a
  // cycle in which an access to a slave port ends, the interrupt line changes, the design settles,
  // or pause() is called. Throws FinalFinding.
  std::uint64_t run(std::uint64_t cycles);
  void pause() { must_pause_ = true; }

  // Has it stopped changing, with its inputs still? It then need not be clocked.
  [[nodiscard]] bool is_settled() const { return is_settled_; }
  // Of a design that has settled: was it seen to go on working after its ports fell quiet?
  [[nodiscard]] bool has_worked_alone() const {
    return is_settled_ && quiet_cycles_ > first_look_ + common_period_;
  }
  // Time passes for a design that has settled, and it stays so.
  void skip(std::uint64_t cycles);
  // Call it before its inputs change. The board has had that many cycles.
  void wake(std::uint64_t cycle);
  // All that it holds, or nothing if that cannot be known. Valid until the next call.
  const std::string* state();

  [[nodiscard]] bool is_line_high() const { return is_line_high_; }
  CpuPort& slave(std::size_t index) { return ports_.slave(index); }
  [[nodiscard]] const std::deque<MemoryPort>& masters() const { return ports_.masters(); }
  MemoryPort& master(std::size_t index) { return ports_.master(index); }
  void set_memory_latency(std::uint32_t cycles);
  // From here on the stalls follow from the seed and this key, as from Setup::stall_key at first.
  // It changes the design's inputs.
  void restart_stalls(std::uint64_t key) { ports_.restart_stalls(key); }
  // The same for the slave ports alone, with the operation's number as the key.
  void repeat_accesses() { ports_.restart_slaves(operation_); }
  // What its masters wait for, as a sentence each.
  [[nodiscard]] std::vector<std::string> unfinished() const;
  [[nodiscard]] std::uint64_t cycle() const { return simulation_.cycle(); }
  [[nodiscard]] std::string now() const { return simulation_.when(simulation_.cycle()); }

  // Waves carry its number from here on, and the digest of the pins starts again. The board has had
  // that many cycles.
  void begin_operation(std::uint64_t number, std::uint64_t cycle);
  // 0 unless the run keeps digests.
  std::uint64_t pin_digest() { return simulation_.digest_value(); }
  // For a design with one frequency. Call it before the first cycle.
  void leave_slaves_out_of_digest() { port_digest_.leave_out_slaves(); }
  // Saves what a kill would lose.
  void checkpoint() { simulation_.checkpoint(); }

  // Stops the design for good, as a finding inside run() does, and throws it as a FinalFinding.
  [[noreturn]] void stop(Finding finding);
  Simulation& simulation() { return simulation_; }

  // What a finding says before its message. At first that is the design's name and the cycle.
  std::function<std::string()> describe_moment = [this] { return name_ + ", " + now(); };

 private:
  void forget_outputs();
  void clock_in_reset(std::uint64_t cycles);
  Ports::Step step_one_clock();
  void end_cycle(const Ports::Step& step);
  void look_for_settling();

  std::string name_;
  const PinList& pins_;
  const Wiring& wiring_;
  Simulation simulation_;
  std::vector<std::uint64_t> values_;
  bool is_line_high_ = false;
  Ports ports_;
  PortDigest port_digest_;
  std::optional<ClockDomains> domains_;  // if it has several frequencies
  std::uint64_t common_period_ = 1;      // of its clocks
  std::uint64_t operation_ = 0;
  std::uint64_t operation_start_ = 0;

  bool must_pause_ = false;
  bool is_settled_ = false;
  std::uint64_t quiet_cycles_ = 0;  // since any port did something
  std::uint64_t first_look_ = 0;    // at which of them its state is compared with a period later
  std::uint64_t next_look_ = 0;
  std::string earlier_state_;
  std::string state_;
};

}  // namespace presil::rtl
