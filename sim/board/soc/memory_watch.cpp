#include "sim/board/soc/memory_watch.h"

namespace presil::soc_board {
namespace {

constexpr std::uint32_t max_other_accesses = 32;
constexpr std::uint32_t reads_that_make_a_spin = 4;

}  // namespace

void MemoryWatch::guard_coherent_buffers(fpga::Guard guard) {
  for (std::size_t i = 0; i < buffers_; ++i) {
    Buffer& buffer = memory_.buffer(i);
    if (buffer.is_coherent()) buffer.guards().set(buffer.all(), guard);
  }
}

void MemoryWatch::start() {
  may_have_stores_ |= !is_on_;
  is_on_ = true;
  other_accesses_ = 0;
  reads_.clear();
  guard_coherent_buffers(fpga::Guard::closed);
}

void MemoryWatch::stop() {
  is_on_ = false;
  guard_coherent_buffers(fpga::Guard::open);
}

bool MemoryWatch::take_possible_stores() {
  for (std::size_t i = 0; i < buffers_; ++i) {
    const Buffer& buffer = memory_.buffer(i);
    if (!buffer.is_coherent()) continue;
    buffer.guards().for_each(buffer.all(), [&](Range /*pages*/, fpga::Guard guard) {
      may_have_stores_ |= guard == fpga::Guard::open;
    });
  }
  return std::exchange(may_have_stores_, false);
}

bool MemoryWatch::is_spin(const Buffer& buffer, Range range, std::uint64_t pc, bool writes) {
  const std::uint64_t address = buffer.allocation().physical.begin + range.begin;
  may_have_stores_ |= writes;
  if (!writes && ++reads_[{pc, address}] >= reads_that_make_a_spin) return true;
  if (++other_accesses_ >= max_other_accesses) stop();
  return false;
}

}  // namespace presil::soc_board
