// The seeded choices that stand-ins for a design's surroundings make.
#pragma once

#include <cstdint>

namespace presil::rtl {

// SplitMix64, which is cheap to seed for each operation.
class RandomBits {
 public:
  RandomBits() = default;

  // Each key, and each stream of one key, has bits of its own.
  RandomBits(std::uint64_t seed, std::uint64_t key, std::uint64_t stream) : state_(seed) {
    state_ = draw() + key;
    state_ = draw() + stream;
  }

  std::uint64_t draw() {
    std::uint64_t z = state_ += 0x9E37'79B9'7F4A'7C15;
    z = (z ^ z >> 30) * 0xBF58'476D'1CE4'E5B9;
    z = (z ^ z >> 27) * 0x94D0'49BB'1331'11EB;
    return z ^ z >> 31;
  }

  // `count` is at most 2^32.
  std::uint64_t below(std::uint64_t count) { return (draw() >> 32) * count >> 32; }
  bool one_in(std::uint64_t count) { return below(count) == 0; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace presil::rtl
