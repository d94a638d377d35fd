// What presil's initiators and targets all do with a generic payload.
#pragma once

#include <cstdint>
#include <tlm>

namespace presil::soc {

// Sets each attribute that the base protocol has an initiator set, for a plain access.
inline void prepare(tlm::tlm_generic_payload& payload, tlm::tlm_command command,
                    std::uint64_t address, void* data, unsigned bytes) {
  payload.set_command(command);
  payload.set_address(address);
  payload.set_data_ptr(static_cast<unsigned char*>(data));
  payload.set_data_length(bytes);
  payload.set_streaming_width(bytes);
  payload.set_byte_enable_ptr(nullptr);
  payload.set_byte_enable_length(0);
  payload.set_dmi_allowed(false);
  payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
}

// How many addresses a transaction covers: fewer than its length if it streams. A width of 0 is a
// new payload's, which many initiators leave as it is, so it counts as no streaming.
inline unsigned addressed_bytes(const tlm::tlm_generic_payload& payload) {
  const unsigned width = payload.get_streaming_width();
  return width != 0 && width < payload.get_data_length() ? width : payload.get_data_length();
}

// Is the byte at `index` of the data to be transferred? A mask of length 0 enables none.
inline bool is_enabled(const tlm::tlm_generic_payload& payload, unsigned index) {
  const unsigned char* mask = payload.get_byte_enable_ptr();
  const unsigned length = payload.get_byte_enable_length();
  return mask == nullptr || (length != 0 && mask[index % length] == TLM_BYTE_ENABLED);
}

// A refusal says which accesses it is for, and where. This one is for that address alone.
inline void refuse_dmi(tlm::tlm_dmi& grant, std::uint64_t address) {
  grant.allow_read_write();
  grant.set_start_address(address);
  grant.set_end_address(address);
}

}  // namespace presil::soc
