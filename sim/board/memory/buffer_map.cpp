#include "sim/board/memory/buffer_map.h"

#include "sim/board/memory/range_allocator.h"

namespace presil::fpga {

void BufferMap::add(Range addresses, std::uint64_t base, Buffer& buffer) {
  live_[addresses.begin] = {addresses, base, &buffer};
}

void BufferMap::remove(Range addresses, const Origin& freed) {
  const Entry entry = live_.extract(std::prev(live_.upper_bound(addresses.begin))).mapped();
  const Range before{entry.addresses.begin, addresses.begin};
  const Range after{addresses.end, entry.addresses.end};
  for (const Range left : {before, after}) {
    if (!left.empty()) live_[left.begin] = {left, entry.base, entry.buffer};
  }
  if (freed_.size() == RangeAllocator::max_quarantined) freed_.pop_front();
  freed_.push_back({addresses, entry.base, entry.buffer->allocation(), freed});
}

BufferMap::Live BufferMap::find(std::uint64_t address) const {
  const auto after = live_.upper_bound(address);
  if (after == live_.begin()) return {};
  const Entry& entry = std::prev(after)->second;
  if (!holds(entry.addresses, address)) return {};
  return {entry.buffer, address - entry.base};
}

const BufferMap::Freed* BufferMap::find_freed(std::uint64_t address) const {
  const auto found = std::find_if(freed_.rbegin(), freed_.rend(),
                                  [&](const Freed& it) { return holds(it.addresses, address); });
  return found == freed_.rend() ? nullptr : &*found;
}

}  // namespace presil::fpga
