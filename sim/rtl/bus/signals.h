// A bus's signals, as places among a design's pin values.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <span>
#include <string>

#include "sim/rtl/ports/buses.h"

namespace presil::rtl {

class Signals {
 public:
  // Both must outlive this.
  Signals(const Bus& bus, std::span<std::uint64_t> values) : bus_(bus), values_(values) {}

  // A signal that the design lacks gets a place of its own, which starts as `usual`.
  std::uint64_t& operator()(std::string_view signal, std::uint64_t usual = 0) {
    const Pin* pin = bus_.find(signal);
    return pin != nullptr ? values_[pin->first_word] : absent_.emplace_back(usual);
  }

  // For data and strobes, which may have several words. Null if the design lacks it.
  [[nodiscard]] std::byte* bytes(std::string_view signal) const {
    const Pin* pin = bus_.find(signal);
    return pin != nullptr ? reinterpret_cast<std::byte*>(&values_[pin->first_word]) : nullptr;
  }

  [[nodiscard]] const Bus& bus() const { return bus_; }
  [[nodiscard]] std::uint32_t data_bytes() const { return bus_.data_bits / 8; }
  [[nodiscard]] std::span<std::uint64_t> values() const { return values_; }

  // As the design spells it.
  [[nodiscard]] std::string name_of(std::string_view signal) const {
    const Pin* pin = bus_.find(signal);
    return pin != nullptr ? pin->name : bus_.name + "'s " + std::string(signal);
  }

 private:
  const Bus& bus_;
  std::span<std::uint64_t> values_;
  std::deque<std::uint64_t> absent_;
};

// The usual widths are one move each, and not a call.
inline void copy_beat(void* to, const void* from, std::size_t bytes) {
  if (bytes == 16) {
    std::memcpy(to, from, 16);
  } else if (bytes == 8) {
    std::memcpy(to, from, 8);
  } else if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else {
    std::memcpy(to, from, bytes);
  }
}

// One bit for each byte of the widest bus.
using Strobes = unsigned __int128;

// `count` lanes from `first` on.
inline Strobes lanes(std::uint32_t first, std::uint32_t count) {
  constexpr std::uint32_t widest = 128;
  return count == 0 ? 0 : ~Strobes{0} >> (widest - count) << first;
}

}  // namespace presil::rtl
