#include "traces/events/hash.h"

#include <xxh_x86dispatch.h>

namespace presil {

std::uint64_t hash_bytes(const void* bytes, std::size_t size, std::uint64_t seed) {
  return XXH3_64bits_withSeed_dispatch(bytes, size, seed);
}

}  // namespace presil
