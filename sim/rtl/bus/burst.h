// An AXI burst: the rules for its request, and the address of each of its beats.
#pragma once

#include <string>

#include "models/base/strided.h"
#include "sim/rtl/bus/signals.h"

namespace presil::rtl {

struct Burst {
  enum class Type : std::uint8_t { fixed, incrementing, wrapping, reserved };

  std::uint64_t start = 0;
  std::uint64_t id = 0;
  std::uint32_t beats = 1;
  std::uint32_t beat_bytes = 1;
  Type type = Type::incrementing;

  std::uint64_t address = 0;  // of the next beat
  std::uint32_t beats_left = 0;

  // All that it touches, which lies within one 4 KiB page.
  [[nodiscard]] Range extent() const;

  [[nodiscard]] bool has_begun() const { return beats_left != beats; }

  // The bytes of the next beat.
  [[nodiscard]] Range beat() const { return {address, (address | (beat_bytes - 1)) + 1}; }

  void advance() {
    --beats_left;
    if (type == Type::fixed) return;
    address = beat().end;
    if (type == Type::wrapping && address == extent().end) address = extent().begin;
  }
};

// The AR or the AW channel of a design's master port.
class AddressChannel {
 public:
  AddressChannel(Signals& signals, const std::string& channel);

  // What it carries now. Throws FinalFinding if that breaks a rule.
  [[nodiscard]] Burst burst() const;
  [[nodiscard]] std::uint32_t beats() const { return (length_ & 0xFF) + 1; }

 private:
  void check(const Burst& burst) const;
  void check_attributes(const Burst& burst) const;

  const Signals& signals_;
  std::string channel_;
  const std::uint64_t& address_;
  const std::uint64_t& id_;
  const std::uint64_t& length_;
  const std::uint64_t& size_;
  const std::uint64_t& type_;
  const std::uint64_t& lock_;
  const std::uint64_t& cache_;
  const std::uint64_t& atomic_operation_;
};

}  // namespace presil::rtl
