#include "sim/board/soc/cached_spin_watch.h"

namespace presil::soc_board {
namespace {

using fpga::Guard;

constexpr std::size_t max_addresses_of_a_spin = 4;
constexpr std::uint32_t reads_that_make_a_spin = 1000;

}  // namespace

void CachedSpinWatch::start() {
  is_on_ = true;
  addresses_.clear();
  reads_ = 0;
  for (std::size_t i = 0; i < buffers_; ++i) {
    Buffer& buffer = memory_.buffer(i);
    if (buffer.is_coherent()) continue;
    buffer.guards().for_each(buffer.all(), [&](Range pages, Guard guard) {
      if (guard != Guard::closed) earlier_.push_back({&buffer, pages, guard});
    });
    buffer.guards().set(buffer.all(), Guard::closed);
  }
}

// A page that has become stale meanwhile stays closed.
void CachedSpinWatch::stop() {
  is_on_ = false;
  for (const auto& [buffer, pages, guard] : std::exchange(earlier_, {})) {
    for (const fpga::Interval& clean : buffer->stale().untouched_pages(pages))
      buffer->guards().set(fpga::range_of(clean), guard);
  }
}

bool CachedSpinWatch::is_spin(const Buffer& buffer, Range range) {
  if (!is_on_) return false;
  addresses_.insert(buffer.allocation().physical.begin + range.begin);
  if (addresses_.size() > max_addresses_of_a_spin) stop();
  return is_on_ && ++reads_ >= reads_that_make_a_spin;
}

}  // namespace presil::soc_board
