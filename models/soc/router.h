// A TLM-2.0 interconnect that decodes addresses, for any number of initiators and targets.
//
// It takes no time, and a target sees addresses from the base of its window. An access where
// nothing is mapped, or across the end of a window, gets TLM_ADDRESS_ERROR_RESPONSE. DMI grants and
// their invalidations are translated, and cut to the window.
//
// This header is installed, so it is C++17 and includes no other of presil's.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <cstdint>
#include <systemc>
#include <tlm>
#include <vector>

namespace presil::soc {

class Router : public sc_core::sc_module {
 public:
  sc_core::sc_vector<tlm_utils::simple_target_socket_tagged<Router, 64>> from_initiators;
  sc_core::sc_vector<tlm_utils::simple_initiator_socket_tagged<Router, 64>> to_targets;

  Router(const sc_core::sc_module_name& name, std::size_t initiators, std::size_t targets);

  // Every initiator sees the first `bytes` of that target from `base` on. A window that is empty
  // or overlaps another is an SC_REPORT_ERROR.
  void map(std::size_t target, std::uint64_t base, std::uint64_t bytes);
  // The same for one initiator alone.
  void map_for(std::size_t initiator, std::size_t target, std::uint64_t base, std::uint64_t bytes);

 private:
  struct Window {
    std::size_t target;
    std::uint64_t first;
    std::uint64_t last;
  };

  [[nodiscard]] const Window* window_at(int initiator, std::uint64_t address) const;

  void b_transport(int initiator, tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(int initiator, tlm::tlm_generic_payload& payload);
  bool get_direct_mem_ptr(int initiator, tlm::tlm_generic_payload& payload, tlm::tlm_dmi& grant);
  void invalidate_direct_mem_ptr(int target, sc_dt::uint64 first, sc_dt::uint64 last);

  std::vector<std::vector<Window>> windows_;  // of each initiator
};

}  // namespace presil::soc
