// A vector unit with its clock, its reset, the core that feeds it and its NRAM. Each method that
// clocks it throws FinalFinding if the design stops, hangs or breaks a rule of its ports.
//
// An input that means nothing in a cycle is scrambled: the instruction while op_valid_i is low, and
// a bank's data unless that cycle is granted and a read is due.
#pragma once

#include <optional>
#include <span>

#include "sim/mlu/rtl/junk.h"
#include "sim/mlu/rtl/request_rules.h"
#include "sim/rtl/adapter/simulation.h"
#include "sim/rtl/axi/stalls.h"
#include "sim/rtl/plugin/vector_pins.h"

namespace presil::rtl {

// Addresses of the unit, and the host's bytes that they stand for. The whole lines that hold them
// must be readable.
struct Window {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::byte* host = nullptr;
};

class VectorHarness {
 public:
  struct Work {
    std::span<const Instruction> instructions;
    Window dst, a, b;  // all that it may write, and read
    // It is hung after this many granted cycles, and 16 more for each element.
    std::uint64_t elements = 0;
    std::uint64_t timeout_cycles = 100'000;
  };

  struct Access {
    std::uint32_t address;
    std::uint64_t cycle;
  };

  struct Result {
    std::uint64_t cycles = 0;
    std::uint64_t granted_cycles = 0;
    std::size_t taken = 0;  // of the instructions
    std::size_t ended = 0;
    std::uint64_t bytes_written = 0;  // within the window
    std::optional<Access> stray_read;
    std::optional<Access> stray_write;  // it is dropped
  };

  VectorHarness(const Plugin& plugin, const StallPlan& plan, std::uint64_t period_ps);

  // The digest starts again, and stalls from here on are those of this operation.
  void begin(std::uint64_t operation);

  // Offers the instructions as fast as the queue takes them, and returns after the last write.
  Result run(const Work& work);

  // The parts of run(), for a caller that chooses when to offer. It may change the work's windows
  // between two cycles. With `offers`, the next instruction is offered.
  void start_run();
  void step(const Work& work, bool offers, Result& result);
  // As they were in the latest cycle.
  [[nodiscard]] const VectorPins& pins() const { return pins_; }

  // Whatever is in flight. The first run resets the design by itself.
  void reset(int cycles = 1, bool grants = false);

  // When the last run wrote to that address, if it did and writes are kept.
  [[nodiscard]] std::optional<std::uint64_t> cycle_of_write(std::uint32_t address) const;

  Simulation simulation;  // its cycles are those of the last run
  bool keeps_writes = false;

 private:
  static constexpr std::uint64_t read_latency = 3;

  // One bank's line on its way to a port.
  struct Read {
    NewLine line = nullptr;
    Line copy;
  };

  struct Written {
    std::uint32_t begin, end;
    std::uint64_t cycle;
  };

  void run_cycle(const Work& work, bool offers, Result& result);
  void drive_read_data();
  void serve(const Work& work, Result& result);
  void read(const Work& work, Word row, int bank, Read& to, Result& result);
  void write(const Window& dst, std::uint32_t line, const Strobe& strobe, Result& result);
  void add_to_digest();

  StallPlan plan_;
  Stalls stalls_;
  VectorPins pins_;
  std::array<std::array<Read, 4>, read_latency> reads_{};  // of a's two banks, and b's
  std::size_t slot_ = 0;
  unsigned banks_with_data_ = ~0U;  // on their pins; the others have junk
  Junk junk_;
  RequestRules rules_;
  std::vector<Written> writes_;
};

}  // namespace presil::rtl
