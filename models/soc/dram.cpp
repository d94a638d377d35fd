#include "models/soc/dram.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <memory>
#include <new>

#include "models/soc/payload.h"

namespace presil::soc {
namespace {

constexpr std::uint64_t last_address = std::numeric_limits<std::uint64_t>::max();

// With calloc, the host spends memory only on the pages that are used.
Dram::FindBlock own_bytes(std::uint64_t bytes) {
  const std::shared_ptr<void> data(std::calloc(bytes, 1), std::free);
  if (data == nullptr) throw std::bad_alloc();
  return [data, bytes](std::uint64_t address) {
    if (address >= bytes) return Dram::Block{};
    return Dram::Block{0, static_cast<unsigned char*>(data.get()), bytes};
  };
}

// Between memory and the payload's data from `index` on, in the direction of its command.
void copy(tlm::tlm_generic_payload& payload, unsigned index, unsigned char* memory,
          unsigned bytes) {
  unsigned char* data = payload.get_data_ptr() + index;
  if (payload.is_read()) std::memcpy(data, memory, bytes);
  if (payload.is_write()) std::memcpy(memory, data, bytes);
}

void copy_enabled(tlm::tlm_generic_payload& payload, unsigned index, unsigned char* memory,
                  unsigned bytes) {
  if (payload.get_byte_enable_ptr() == nullptr) return copy(payload, index, memory, bytes);
  for (unsigned i = 0; i < bytes; ++i) {
    if (is_enabled(payload, index + i)) copy(payload, index + i, memory + i, 1);
  }
}

}  // namespace

Dram::Dram(const sc_core::sc_module_name& name, std::uint64_t bytes,
           const sc_core::sc_time& latency)
    : Dram(name, own_bytes(bytes), latency) {}

Dram::Dram(const sc_core::sc_module_name& name, FindBlock find_block,
           const sc_core::sc_time& latency)
    : sc_module(name), socket("socket"), find_block_(std::move(find_block)), latency_(latency) {
  socket.register_b_transport(this, &Dram::b_transport);
  socket.register_transport_dbg(this, &Dram::transport_dbg);
  socket.register_get_direct_mem_ptr(this, &Dram::get_direct_mem_ptr);
}

void Dram::set_latency(const sc_core::sc_time& latency) {
  if (latency == latency_) return;
  latency_ = latency;
  socket->invalidate_direct_mem_ptr(0, last_address);
}

void Dram::invalidate(std::uint64_t address, std::uint64_t bytes) {
  if (bytes == 0) return;
  socket->invalidate_direct_mem_ptr(address, address + std::min(bytes - 1, last_address - address));
}

template <typename Visit>
unsigned Dram::for_each_part(std::uint64_t address, unsigned bytes, Visit visit) const {
  unsigned done = 0;
  while (done < bytes) {
    const Block block = find_block_(address + done);
    if (block.bytes == 0) break;
    const std::uint64_t skipped = address + done - block.address;
    const unsigned part = std::min<std::uint64_t>(bytes - done, block.bytes - skipped);
    visit(block.data + skipped, done, part);
    done += part;
  }
  return done;
}

void Dram::b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  delay += latency_;
  const unsigned length = payload.get_data_length();
  const unsigned width = addressed_bytes(payload);
  if (length == 0) return payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  if (payload.get_byte_enable_ptr() != nullptr && payload.get_byte_enable_length() == 0) {
    return payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
  }
  if (for_each_part(payload.get_address(), width, [](auto... /*part*/) {}) != width) {
    return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
  for (unsigned done = 0; done < length;) {
    done += for_each_part(payload.get_address(), std::min(width, length - done),
                          [&](unsigned char* memory, unsigned offset, unsigned bytes) {
                            copy_enabled(payload, done + offset, memory, bytes);
                          });
  }
  payload.set_dmi_allowed(true);
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

unsigned Dram::transport_dbg(tlm::tlm_generic_payload& payload) {
  return for_each_part(payload.get_address(), payload.get_data_length(),
                       [&](unsigned char* memory, unsigned offset, unsigned bytes) {
                         copy(payload, offset, memory, bytes);
                       });
}

// A refusal states the latency too, since an error response takes as long as any other.
bool Dram::get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& grant) {
  grant.set_read_latency(latency_);
  grant.set_write_latency(latency_);
  const Block block = find_block_(payload.get_address());
  if (block.bytes == 0) {
    refuse_dmi(grant, payload.get_address());
    return false;
  }
  grant.allow_read_write();
  grant.set_dmi_ptr(block.data);
  grant.set_start_address(block.address);
  grant.set_end_address(block.address + block.bytes - 1);
  return true;
}

}  // namespace presil::soc
