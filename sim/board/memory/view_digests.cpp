#include "sim/board/memory/view_digests.h"

#include <cstring>

#include "traces/events/hash.h"

namespace presil::fpga {
namespace {

constexpr std::uint64_t chunk_bytes = 64 << 10;
constexpr std::uint64_t smallest_buffer = 512 << 10;  // below it, both views stay in the cache

}  // namespace

ViewDigests::ViewDigests(std::uint64_t buffer_bytes)
    : chunks_(buffer_bytes >= smallest_buffer ? buffer_bytes / chunk_bytes : 0) {}

void ViewDigests::device_changed(Range range) {
  for (auto i = range.begin / chunk_bytes; i < chunks_.size() && i * chunk_bytes < range.end; ++i) {
    chunks_[i] = {};
  }
}

bool ViewDigests::same(Range range, const std::byte* cpu, const std::byte* device) {
  for (auto i = range.begin / chunk_bytes; !range.empty() && i * chunk_bytes < range.end; ++i) {
    const Range part = range & Range{i * chunk_bytes, (i + 1) * chunk_bytes};
    Chunk* chunk = part.size() == chunk_bytes && !chunks_.empty() ? &chunks_[i] : nullptr;
    if (chunk != nullptr && chunk->comparisons == 2) {
      if (hash_bytes(cpu + part.begin, chunk_bytes) != chunk->digest) return false;
    } else if (std::memcmp(cpu + part.begin, device + part.begin, part.size()) != 0) {
      return false;
    } else if (chunk != nullptr && ++chunk->comparisons == 2) {
      chunk->digest = hash_bytes(device + part.begin, chunk_bytes);
    }
  }
  return true;
}

}  // namespace presil::fpga
