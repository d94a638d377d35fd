// Stands between two sockets, and notes each rule of TLM-2.0's base protocol that either side
// breaks in the blocking, debug and direct memory interfaces.
#pragma once

#include <set>
#include <string>
#include <systemc>
#include <tlm>
#include <vector>

namespace presil::test {

class ProtocolChecker : public sc_core::sc_module,
                        private tlm::tlm_fw_transport_if<>,
                        private tlm::tlm_bw_transport_if<> {
 public:
  using Payload = tlm::tlm_generic_payload;

  ProtocolChecker(const sc_core::sc_module_name& name, std::vector<std::string>& violations,
                  tlm::tlm_initiator_socket<64>& initiator, tlm::tlm_target_socket<64>& target)
      : sc_module(name), violations_(violations) {
    in_.bind(static_cast<tlm::tlm_fw_transport_if<>&>(*this));
    out_.bind(static_cast<tlm::tlm_bw_transport_if<>&>(*this));
    initiator.bind(in_);
    out_.bind(target);
  }

 private:
  // What only the initiator may set.
  static auto fixed_attributes(const Payload& it) {
    return std::tuple(it.get_command(), it.get_data_ptr(), it.get_data_length(),
                      it.get_streaming_width(), it.get_byte_enable_ptr(),
                      it.get_byte_enable_length());
  }

  static auto kernel_time() {
    return std::pair(sc_core::sc_time_stamp(), sc_core::sc_delta_count());
  }

  void require(bool holds, const char* rule) {
    if (!holds) violations_.push_back(std::string(basename()) + ": " + rule);
  }

  void check_request(const Payload& payload) {
    require(sc_core::sc_get_current_process_handle().proc_kind() == sc_core::SC_THREAD_PROC_,
            "b_transport is called from a thread");
    require(payload.get_response_status() == tlm::TLM_INCOMPLETE_RESPONSE,
            "a request has no response yet");
    require(!payload.is_dmi_allowed(), "a request has no DMI hint");
    require(payload.get_data_ptr() != nullptr, "a request has data");
    require(payload.get_data_length() != 0, "the length is not 0");
    require(payload.get_streaming_width() != 0, "the streaming width is not 0");
    require(payload.get_byte_enable_ptr() == nullptr || payload.get_byte_enable_length() != 0,
            "byte enables have a length");
  }

  void check_data(const Payload& payload, const std::vector<unsigned char>& before) {
    const unsigned char* mask = payload.get_byte_enable_ptr();
    const unsigned mask_length = mask != nullptr ? payload.get_byte_enable_length() : 0;
    bool kept = true;
    for (std::size_t i = 0; i < before.size(); ++i) {
      const bool disabled = mask_length != 0 && mask[i % mask_length] == TLM_BYTE_DISABLED;
      if (!payload.is_read() || disabled) kept = kept && payload.get_data_ptr()[i] == before[i];
    }
    require(kept, "a target changes only the enabled bytes of a read");
  }

  void b_transport(Payload& payload, sc_core::sc_time& delay) override {
    check_request(payload);
    require(in_flight_.insert(&payload).second, "a payload is in one transaction at a time");
    const auto attributes = fixed_attributes(payload);
    const unsigned char* data = payload.get_data_ptr();
    const std::vector before(data, data + (data != nullptr ? payload.get_data_length() : 0));
    const sc_core::sc_time began = sc_core::sc_time_stamp() + delay;
    out_->b_transport(payload, delay);
    in_flight_.erase(&payload);
    require(payload.get_response_status() != tlm::TLM_INCOMPLETE_RESPONSE, "a target responds");
    require(sc_core::sc_time_stamp() + delay >= began, "time does not go back");
    require(fixed_attributes(payload) == attributes, "only the initiator sets the attributes");
    if (fixed_attributes(payload) == attributes) check_data(payload, before);
  }

  unsigned transport_dbg(Payload& payload) override {
    const auto attributes = fixed_attributes(payload);
    const auto began = kernel_time();
    const unsigned bytes = out_->transport_dbg(payload);
    require(kernel_time() == began, "transport_dbg does not wait");
    require(bytes <= payload.get_data_length(), "transport_dbg stays within the length");
    require(fixed_attributes(payload) == attributes, "only the initiator sets the attributes");
    return bytes;
  }

  bool get_direct_mem_ptr(Payload& payload, tlm::tlm_dmi& grant) override {
    require(payload.is_read() || payload.is_write(), "DMI is asked for a read or a write");
    require(grant.get_dmi_ptr() == nullptr && grant.is_none_allowed() &&
                grant.get_read_latency() == sc_core::SC_ZERO_TIME,
            "a DMI descriptor comes initialized");
    const std::uint64_t address = payload.get_address();
    const auto began = kernel_time();
    const bool granted = out_->get_direct_mem_ptr(payload, grant);
    require(kernel_time() == began, "get_direct_mem_ptr does not wait");
    require(grant.get_start_address() <= address && address <= grant.get_end_address(),
            "a DMI answer covers the address");
    require(!granted || (grant.get_dmi_ptr() != nullptr && !grant.is_none_allowed()),
            "a DMI grant has a pointer and an access");
    return granted;
  }

  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last) override {
    require(first <= last, "an invalidated range is in order");
    const auto began = kernel_time();
    in_->invalidate_direct_mem_ptr(first, last);
    require(kernel_time() == began, "invalidate_direct_mem_ptr does not wait");
  }

  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override {
    return out_->nb_transport_fw(payload, phase, delay);
  }

  tlm::tlm_sync_enum nb_transport_bw(Payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override {
    return in_->nb_transport_bw(payload, phase, delay);
  }

  tlm::tlm_target_socket<64> in_{"in"};
  tlm::tlm_initiator_socket<64> out_{"out"};
  std::vector<std::string>& violations_;
  std::set<const Payload*> in_flight_;
};

}  // namespace presil::test
