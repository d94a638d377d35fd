#include "sim/board/soc/model/sockets.h"

#include <boost/mp11/algorithm.hpp>

#include "models/soc/payload.h"

namespace presil::soc_board {
namespace {

constexpr std::uint64_t page_bytes = 4096;

std::span<std::byte> data_of(const tlm::tlm_generic_payload& payload) {
  return {reinterpret_cast<std::byte*>(payload.get_data_ptr()), payload.get_data_length()};
}

}  // namespace

CpuSocket::CpuSocket(const sc_core::sc_module_name& name, const Module::Socket& target)
    : sc_module(name) {
  tlm::tlm_bw_transport_if<>& backward = *this;
  boost::mp11::mp_for_each<SocketWidths>([&](auto bits) {
    if (bits != target.bits) return;
    auto socket = std::make_shared<tlm::tlm_initiator_socket<bits>>("socket");
    socket->bind(backward);
    socket->bind(dynamic_cast<tlm::tlm_base_target_socket_b<bits>&>(*target.object));
    socket_ = std::move(socket);
  });
  SC_THREAD(serve);
}

void CpuSocket::begin(const Access& access) {
  soc::prepare(payload_, access.writes ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND,
               access.address, access.bytes.data(), access.bytes.size());
  is_busy_ = true;
  begun_.notify(sc_core::SC_ZERO_TIME);
}

void CpuSocket::serve() {
  while (true) {
    wait(begun_);
    sc_core::sc_time delay;
    (*socket_)->b_transport(payload_, delay);
    if (delay != sc_core::SC_ZERO_TIME) wait(delay);
    error_ = payload_.is_response_ok() ? "" : payload_.get_response_string();
    is_busy_ = false;
  }
}

tlm::tlm_sync_enum CpuSocket::nb_transport_bw(tlm::tlm_generic_payload& /*payload*/,
                                              tlm::tlm_phase& /*phase*/,
                                              sc_core::sc_time& /*delay*/) {
  SC_REPORT_ERROR("presil", "nb_transport_bw answers an access that came through b_transport");
  return tlm::TLM_COMPLETED;
}

MemorySocket::MemorySocket(const sc_core::sc_module_name& name, const Module::Socket& initiator,
                           rtl::Memory& memory, const sc_core::sc_time& period)
    : sc_module(name), memory_(memory), period_(period), beat_bytes_(initiator.bits / 8) {
  tlm::tlm_fw_transport_if<>& forward = *this;
  boost::mp11::mp_for_each<SocketWidths>([&](auto bits) {
    if (bits != initiator.bits) return;
    auto socket = std::make_shared<tlm::tlm_target_socket<bits>>("socket");
    socket->bind(forward);
    socket->bind(dynamic_cast<tlm::tlm_base_initiator_socket_b<bits>&>(*initiator.object));
    socket_ = std::move(socket);
  });
}

bool MemorySocket::transfer(bool writes, std::uint64_t address, std::span<std::byte> bytes) {
  while (!bytes.empty()) {
    const std::span part = bytes.first(std::min(bytes.size(), page_bytes - address % page_bytes));
    if (writes) {
      if (!memory_.write(address, part)) return false;
      counts.bytes_written += part.size();
    } else {
      const std::byte* const found = memory_.for_reading({address, address + part.size()});
      if (found == nullptr) return false;
      std::copy_n(found, part.size(), part.begin());
      counts.bytes_read += part.size();
    }
    address += part.size();
    bytes = bytes.subspan(part.size());
  }
  return true;
}

// In runs of enabled bytes at consecutive addresses.
bool MemorySocket::transfer_enabled_bytes(tlm::tlm_generic_payload& payload) {
  const std::span data = data_of(payload);
  const unsigned width = soc::addressed_bytes(payload);
  if (payload.get_byte_enable_ptr() == nullptr && width == data.size()) {
    return transfer(payload.is_write(), payload.get_address(), data);
  }
  for (unsigned first = 0; first < data.size();) {
    const bool is_enabled = soc::is_enabled(payload, first);
    unsigned end = first + 1;
    while (end < data.size() && end % width != 0 && soc::is_enabled(payload, end) == is_enabled)
      ++end;
    const std::uint64_t address = payload.get_address() + (first % width);
    if (is_enabled && !transfer(payload.is_write(), address, data.subspan(first, end - first)))
      return false;
    first = end;
  }
  return true;
}

void MemorySocket::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  const bool is_done =
      payload.get_command() == tlm::TLM_IGNORE_COMMAND || transfer_enabled_bytes(payload);
  payload.set_response_status(is_done ? tlm::TLM_OK_RESPONSE : tlm::TLM_ADDRESS_ERROR_RESPONSE);
  const std::uint64_t beats = (payload.get_data_length() + beat_bytes_ - 1) / beat_bytes_;
  const std::uint64_t cycles = latency_cycles + beats;
  counts.busy_cycles += cycles;
  delay += sc_core::sc_time::from_value(period_.value() * cycles);
}

tlm::tlm_sync_enum MemorySocket::nb_transport_fw(tlm::tlm_generic_payload& payload,
                                                 tlm::tlm_phase& phase, sc_core::sc_time& delay) {
  if (phase == tlm::BEGIN_REQ) b_transport(payload, delay);
  return tlm::TLM_COMPLETED;
}

bool MemorySocket::get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& grant) {
  grant.init();  // all addresses
  grant.allow_read_write();
  return false;
}

unsigned MemorySocket::transport_dbg(tlm::tlm_generic_payload& payload) {
  if (payload.get_command() == tlm::TLM_IGNORE_COMMAND) return 0;
  const std::span data = data_of(payload);
  return transfer(payload.is_write(), payload.get_address(), data) ? data.size() : 0;
}

}  // namespace presil::soc_board
