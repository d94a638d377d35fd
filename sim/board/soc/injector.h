// Carries out the faults of --inject on a board of the family "soc". One for an operation strikes
// at that operation's first burst or interrupt, so an operation with none is spared.
#pragma once

#include <deque>

#include "sim/board/device/fault_source.h"
#include "sim/board/soc/description/board_file.h"
#include "sim/rtl/bus/memory.h"

namespace presil::soc_board {

class Injector : public fpga::FaultSource {
 public:
  // The board must outlive it.
  Injector(fpga::Caller& caller, const Description& board) : FaultSource(caller), board_(board) {}

  // Returns what a master is to use in the place of that memory.
  rtl::Memory& watch(rtl::Memory& memory);

  // Returns the cycles that memory takes longer in this operation.
  std::uint64_t begin_operation(std::uint64_t number);

  // For each burst: does memory answer it with an error?
  bool refuses_bursts();

  // An interrupt line has risen. Returns the nanoseconds until the kernel sees that, or nothing if
  // it never does.
  std::optional<std::uint64_t> delay_of_interrupt();
  [[nodiscard]] bool has_lost_interrupt() const { return has_lost_interrupt_; }

 private:
  class FaultyMemory final : public rtl::Memory {
   public:
    FaultyMemory(Injector& injector, rtl::Memory& memory) : injector_(injector), memory_(memory) {}

    const std::byte* for_reading(Range addresses) override;
    bool write(std::uint64_t address, std::span<const std::byte> bytes) override;

   private:
    Injector& injector_;
    rtl::Memory& memory_;
  };

  void flip_bit(std::uint64_t address, std::span<std::byte> bytes) const;

  const Description& board_;
  std::deque<FaultyMemory> memories_;
  std::uint64_t operation_ = 0;
  // Of that operation.
  std::optional<bool> has_bus_error_;
  bool has_written_ = false;
  bool has_interrupted_ = false;
  bool has_lost_interrupt_ = false;
};

}  // namespace presil::soc_board
