#include "sim/fpga_memory/view_digests.h"

#include <cstring>

#include "traces/events/hash.h"

namespace presil::fpga {
namespace {

constexpr std::uint64_t chunk_bytes = 128 << 10;
constexpr std::uint64_t smallest_buffer = 4 << 20;

// Calls visit(part, chunk number) until one returns false.
template <typename Visit>
bool each_chunk(Range range, Visit visit) {
  for (std::uint64_t i = range.begin / chunk_bytes; !range.empty() && i * chunk_bytes < range.end;
       ++i) {
    if (!visit(range & Range{i * chunk_bytes, (i + 1) * chunk_bytes}, i)) return false;
  }
  return true;
}

}  // namespace

ViewDigests::ViewDigests(std::uint64_t buffer_bytes, bool will_compare)
    : digests_(will_compare && buffer_bytes >= smallest_buffer ? buffer_bytes / chunk_bytes + 1
                                                               : 0) {}

void ViewDigests::copy(Range range, std::byte* to, const std::byte* from) {
  if (digests_.empty()) {
    std::memcpy(to, from, range.size());
    return;
  }
  each_chunk(range, [&](Range part, std::uint64_t i) {
    const std::uint64_t skip = part.begin - range.begin;
    std::memcpy(to + skip, from + skip, part.size());
    digests_[i].reset();
    if (part.size() == chunk_bytes) digests_[i] = hash_bytes(from + skip, chunk_bytes);
    return true;
  });
}

void ViewDigests::device_changed(Range range) {
  if (digests_.empty()) return;
  each_chunk(range, [&](Range, std::uint64_t i) { return digests_[i].reset(), true; });
}

bool ViewDigests::same(Range range, const std::byte* cpu, const std::byte* device) const {
  return each_chunk(range, [&](Range part, std::uint64_t i) {
    if (part.size() == chunk_bytes && !digests_.empty() && digests_[i]) {
      return hash_bytes(cpu + part.begin, chunk_bytes) == digests_[i];
    }
    return std::memcmp(cpu + part.begin, device + part.begin, part.size()) == 0;
  });
}

}  // namespace presil::fpga
