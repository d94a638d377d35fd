#include "models/soc/router.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "models/soc/payload.h"

namespace presil::soc {

Router::Router(const sc_core::sc_module_name& name, std::size_t initiators, std::size_t targets)
    : sc_module(name),
      from_initiators("from_initiators", initiators),
      to_targets("to_targets", targets),
      windows_(initiators) {
  for (int i = 0; i < static_cast<int>(initiators); ++i) {
    from_initiators[i].register_b_transport(this, &Router::b_transport, i);
    from_initiators[i].register_transport_dbg(this, &Router::transport_dbg, i);
    from_initiators[i].register_get_direct_mem_ptr(this, &Router::get_direct_mem_ptr, i);
  }
  for (int i = 0; i < static_cast<int>(targets); ++i) {
    to_targets[i].register_invalidate_direct_mem_ptr(this, &Router::invalidate_direct_mem_ptr, i);
  }
}

void Router::map(std::size_t target, std::uint64_t base, std::uint64_t bytes) {
  for (std::size_t i = 0; i < windows_.size(); ++i) map_for(i, target, base, bytes);
}

void Router::map_for(std::size_t initiator, std::size_t target, std::uint64_t base,
                     std::uint64_t bytes) {
  const auto refuse = [&](std::string_view why) {
    const std::string message =
        fmt::format("{}: the window of {:#x} bytes at {:#x} {}", name(), bytes, base, why);
    SC_REPORT_ERROR("presil/router", message.c_str());
  };
  if (initiator >= windows_.size() || target >= to_targets.size()) {
    return refuse("names a socket that the router does not have");
  }
  if (bytes == 0) return refuse("is empty");
  if (bytes - 1 > std::numeric_limits<std::uint64_t>::max() - base) {
    return refuse("runs past the last address");
  }
  const Window added{target, base, base + (bytes - 1)};
  for (const Window& other : windows_[initiator]) {
    if (added.first <= other.last && other.first <= added.last) {
      return refuse(fmt::format("overlaps the one at {:#x}", other.first));
    }
  }
  windows_[initiator].push_back(added);
}

const Router::Window* Router::window_at(int initiator, std::uint64_t address) const {
  for (const Window& window : windows_[initiator]) {
    if (window.first <= address && address <= window.last) return &window;
  }
  return nullptr;
}

void Router::b_transport(int initiator, tlm::tlm_generic_payload& payload,
                         sc_core::sc_time& delay) {
  const std::uint64_t address = payload.get_address();
  const Window* window = window_at(initiator, address);
  const std::uint64_t bytes = addressed_bytes(payload);
  if (window == nullptr || (bytes != 0 && bytes - 1 > window->last - address)) {
    payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    return;
  }
  payload.set_address(address - window->first);
  to_targets[window->target]->b_transport(payload, delay);
}

unsigned Router::transport_dbg(int initiator, tlm::tlm_generic_payload& payload) {
  const std::uint64_t address = payload.get_address();
  const Window* window = window_at(initiator, address);
  if (window == nullptr || payload.get_data_length() == 0) return 0;
  payload.set_address(address - window->first);
  if (payload.get_data_length() - 1 <= window->last - address) {
    return to_targets[window->target]->transport_dbg(payload);
  }
  // An interconnect may not change a payload's length, so the part that fits gets its own.
  tlm::tlm_generic_payload part;
  prepare(part, payload.get_command(), payload.get_address(), payload.get_data_ptr(),
          window->last - address + 1);
  return to_targets[window->target]->transport_dbg(part);
}

bool Router::get_direct_mem_ptr(int initiator, tlm::tlm_generic_payload& payload,
                                tlm::tlm_dmi& grant) {
  const std::uint64_t address = payload.get_address();
  const Window* window = window_at(initiator, address);
  if (window == nullptr) {
    refuse_dmi(grant, address);
    return false;
  }
  payload.set_address(address - window->first);
  const bool granted = to_targets[window->target]->get_direct_mem_ptr(payload, grant);
  const sc_dt::uint64 last_offset = window->last - window->first;
  grant.set_start_address(window->first + std::min(grant.get_start_address(), last_offset));
  grant.set_end_address(window->first + std::min(grant.get_end_address(), last_offset));
  return granted;
}

void Router::invalidate_direct_mem_ptr(int target, sc_dt::uint64 first, sc_dt::uint64 last) {
  for (std::size_t initiator = 0; initiator < windows_.size(); ++initiator) {
    for (const Window& window : windows_[initiator]) {
      const sc_dt::uint64 last_offset = window.last - window.first;
      if (window.target != static_cast<std::size_t>(target) || first > last_offset) continue;
      from_initiators[initiator]->invalidate_direct_mem_ptr(
          window.first + first, window.first + std::min(last, last_offset));
    }
  }
}

}  // namespace presil::soc
