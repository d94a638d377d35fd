// Feeds a PinDigest with what a design does on its bus ports and its interrupt line: the cycle of
// each handshake, and what the design drives in each transfer. Goldens hold these digests.
#pragma once

#include <span>
#include <vector>

#include "sim/rtl/adapter/pin_digest.h"
#include "sim/rtl/ports/wiring.h"

namespace presil::rtl {

class PortDigest {
 public:
  // The values must outlive it.
  PortDigest(const Wiring& wiring, std::span<const std::uint64_t> values);

  // Call it before the first cycle.
  void leave_out_slaves();

  // Call it after each clock edge, before any input changes.
  void add_cycle(PinDigest& digest, std::uint64_t cycle, bool is_line_high);

 private:
  struct Channel {
    const std::uint64_t* valid;
    const std::uint64_t* ready;  // null if it is always ready
    bool is_of_master;
    std::vector<Pin> payload;   // that the design drives, but for strobed data
    const Pin* data = nullptr;  // with strobes
    const Pin* strobes = nullptr;
  };

  void add_channel(const Bus& bus, std::string_view prefix, std::string_view valid,
                   std::string_view ready);
  void add_payload(PinDigest& digest, const Channel& channel) const;

  std::span<const std::uint64_t> values_;
  std::vector<Channel> channels_;
  bool was_line_high_ = false;
};

}  // namespace presil::rtl
