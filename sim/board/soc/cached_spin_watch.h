// Notices a program that spins on a cached buffer, waiting for a design to write there. On a board
// it would never see that write.
//
// Such loads do not reach the board, so the design gets no time. After a long silence the cached
// buffers are therefore guarded, until the program shows that it reads more than a few places.
#pragma once

#include <set>

#include "sim/board/soc/dma_memory.h"

namespace presil::soc_board {

class CachedSpinWatch {
 public:
  CachedSpinWatch(DmaMemory& memory, std::size_t buffers) : memory_(memory), buffers_(buffers) {}

  [[nodiscard]] bool is_on() const { return is_on_; }
  void start();
  void stop();

  // For each read of a cached buffer that has trapped.
  bool is_spin(const Buffer& buffer, Range range);

 private:
  struct Opened {
    Buffer* buffer;
    Range pages;
    fpga::Guard guard;
  };

  DmaMemory& memory_;
  std::size_t buffers_;
  bool is_on_ = false;
  std::vector<Opened> earlier_;  // the pages that were not closed before
  std::set<std::uint64_t> addresses_;
  std::uint32_t reads_ = 0;
};

}  // namespace presil::soc_board
