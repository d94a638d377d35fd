// The hash behind every digest and checksum that presil stores: XXH3, 64 bits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace presil {

std::uint64_t hash_bytes(const void* bytes, std::size_t size, std::uint64_t seed = 0);

// The digest of a sequence, from that of its start and its next member.
inline std::uint64_t hash_next(std::uint64_t so_far, std::uint64_t next) {
  return hash_bytes(&next, sizeof next, so_far);
}

}  // namespace presil
