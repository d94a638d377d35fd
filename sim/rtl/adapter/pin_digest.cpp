#include "sim/rtl/adapter/pin_digest.h"

#include <cstring>

#include "traces/events/hash.h"

namespace presil::rtl {

void PinDigest::add_strobed(const std::uint8_t* data, std::uint64_t strobe, std::uint32_t bytes) {
  add(strobe);
  for (std::uint32_t at = 0; at < bytes; at += 8, strobe >>= 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, data + at, 8);
    for (std::uint64_t off = ~strobe & 0xFF; off != 0; off &= off - 1) {
      word &= ~(std::uint64_t{0xFF} << 8 * __builtin_ctzll(off));
    }
    add(word);
  }
}

void PinDigest::absorb() {
  digest_ = hash_bytes(batch_.data(), used_ * sizeof(batch_[0]), digest_);
  used_ = 0;
}

std::uint64_t PinDigest::value() {
  if (used_ != 0) absorb();
  return digest_ != 0 ? digest_ : 1;
}

}  // namespace presil::rtl
