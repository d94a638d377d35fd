// A digest of what a design did on its pins. Goldens hold these, so the words that go in, and the
// size of a batch, must never change.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace presil::rtl {

class PinDigest {
 public:
  void restart() { digest_ = used_ = 0; }

  void add(std::uint64_t word) {
    batch_[used_++] = word;
    if (used_ == batch_.size()) absorb();
  }

  // Bytes whose strobe is low count as 0. `bytes` is a multiple of 8, up to 64.
  void add_strobed(const std::uint8_t* data, std::uint64_t strobe, std::uint32_t bytes);

  // Of all that was added since restart(). Never 0, which stands for no digest.
  std::uint64_t value();

 private:
  void absorb();

  std::uint64_t digest_ = 0;
  std::size_t used_ = 0;
  std::array<std::uint64_t, 256> batch_{};
};

}  // namespace presil::rtl
