// Notices a program that spins on uncached memory, waiting for a design to write there.
//
// Such loads do not reach the board, so no time would pass. After a register write the uncached
// buffers are therefore guarded, until the program has made some accesses that are no spin.
#pragma once

#include <map>

#include "sim/board/soc/dma_memory.h"

namespace presil::soc_board {

class MemoryWatch {
 public:
  MemoryWatch(DmaMemory& memory, std::size_t buffers) : memory_(memory), buffers_(buffers) {}

  [[nodiscard]] bool is_on() const { return is_on_; }
  void start();
  void stop();

  // For each access that has trapped.
  bool is_spin(const Buffer& buffer, Range range, std::uint64_t pc, bool writes);

  // Could the program have stored to an uncached buffer since the last call? Call start() next.
  bool take_possible_stores();
  void note_store() { may_have_stores_ = true; }

 private:
  void guard_coherent_buffers(fpga::Guard guard);

  DmaMemory& memory_;
  std::size_t buffers_;
  bool is_on_ = false;
  bool may_have_stores_ = true;
  std::uint32_t other_accesses_ = 0;
  // How often each instruction has read each physical address.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> reads_;
};

}  // namespace presil::soc_board
