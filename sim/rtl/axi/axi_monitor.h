// The AXI rules that a design must keep, on both of its ports. A broken one throws FinalFinding.
#pragma once

#include <cstdint>

#include "sim/rtl/plugin/plugin.h"

namespace presil::rtl {

// No burst may cross a multiple of this.
inline constexpr std::uint32_t burst_boundary_bytes = 4096;

// What an address channel carries.
struct Request {
  std::uint32_t address = 0;
  std::uint8_t id = 0;
  std::uint8_t length = 0;
  std::uint8_t size = 0;
  std::uint8_t burst = 0;
};

inline Request read_request(const Pins& p) {
  return {p.m_axi_araddr, p.m_axi_arid, p.m_axi_arlen, p.m_axi_arsize, p.m_axi_arburst};
}

inline Request write_request(const Pins& p) {
  return {p.m_axi_awaddr, p.m_axi_awid, p.m_axi_awlen, p.m_axi_awsize, p.m_axi_awburst};
}

class AxiMonitor {
 public:
  explicit AxiMonitor(std::uint32_t beat_bytes) : beat_bytes_(beat_bytes) {}

  // Call with the pins of each cycle out of reset.
  void observe(const Pins& p) {
    if (waiting_) check_held(p);
    // Without branches, since most cycles have nothing to check.
    waiting_ = ((p.m_axi_arvalid & ~p.m_axi_arready) | (p.m_axi_awvalid & ~p.m_axi_awready) |
                (p.m_axi_wvalid & ~p.m_axi_wready) | (p.s_axi_bvalid & ~p.s_axi_bready) |
                (p.s_axi_rvalid & ~p.s_axi_rready)) != 0;
    if (waiting_) before_ = p;
    if ((p.m_axi_arvalid | p.m_axi_awvalid) != 0) check_requests(p);
    if ((p.s_axi_awvalid | p.s_axi_wvalid | p.s_axi_arvalid | p.s_axi_bvalid | p.s_axi_rvalid) !=
        0) {
      check_responses(p);
    }
  }

  // Call with the pins of the last cycle of a reset.
  void observe_reset(const Pins& pins);

  // For a write beat, once its burst is known. `address` is that of the beat's first byte.
  void check_beat(const Request& burst, std::uint32_t address, std::uint32_t beats_left,
                  std::uint64_t strobe, bool last) const {
    const bool whole = 1U << burst.size == beat_bytes_ && (address & (beat_bytes_ - 1)) == 0;
    if (!whole || last != (beats_left == 1))
      check_odd_beat(burst, address, beats_left, strobe, last);
  }

 private:
  void check_held(const Pins& pins) const;
  void check_requests(const Pins& pins) const;
  void check_responses(const Pins& pins);
  void check_odd_beat(const Request& burst, std::uint32_t address, std::uint32_t beats_left,
                      std::uint64_t strobe, bool last) const;

  std::uint32_t beat_bytes_;
  bool waiting_ = false;  // was any valid high without its ready in the cycle before?
  Pins before_;
  // Register accesses that have been taken and not yet answered.
  int write_addresses_ = 0;
  int write_data_ = 0;
  int reads_ = 0;
};

}  // namespace presil::rtl
