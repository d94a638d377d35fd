// One AXI channel that the design drives, and the rule that it holds a transfer until it is taken.
#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "sim/rtl/bus/signals.h"

namespace presil::rtl {

// Throws the FinalFinding for a rule of the bus that the design has broken.
[[noreturn]] void broken(std::string_view rule, std::string message);

class Handshake {
 public:
  // `channel` is "ar", "w" and so on.
  Handshake(Signals& signals, const std::string& channel);

  // Call it once after each cycle. Was there a transfer? Throws FinalFinding.
  bool took_place() {
    if (was_waiting_ || valid > ready) follow_wait();
    return (valid & ready) != 0;
  }

  // Was its valid high and its ready low in the cycle that took_place() saw last?
  [[nodiscard]] bool is_waiting() const { return was_waiting_; }

  // A reset may take a transfer back.
  void forget() { was_waiting_ = false; }
  // Throws FinalFinding.
  void check_at_end_of_reset() const;

  const std::uint64_t& valid;
  std::uint64_t& ready;

 private:
  void check_held() const;
  void follow_wait();
  [[nodiscard]] std::string change_of(const Pin& pin, std::span<const std::uint64_t> before) const;

  const Signals& signals_;
  std::string channel_;
  std::vector<Pin> payload_;
  std::vector<const std::uint64_t*> words_;  // of the payload
  std::vector<std::uint64_t> held_;          // while it waits
  std::vector<std::uint64_t> latest_;
  bool was_waiting_ = false;
};

// The strobes of a write's beat. A design without them writes every lane.
inline Strobes strobes_of(const std::byte* pin, std::uint32_t data_bytes, Strobes all_lanes) {
  if (pin == nullptr) return all_lanes;
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  std::memcpy(&low, pin, sizeof low);
  if (data_bytes > 64) std::memcpy(&high, pin + sizeof low, sizeof high);
  return ((Strobes{high} << 64) | low) & all_lanes;
}

}  // namespace presil::rtl
