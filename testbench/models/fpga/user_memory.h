// Memory as a user might write it, with the habits that the accelerator must cope with.
#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <algorithm>
#include <cstring>

#include "models/fpga/params.h"
#include "testbench/models/soc/tlm_bench.h"

namespace presil::test {

enum class Dmi {
  whole,
  none,
  pages,  // a grant for each page, and none for every third
  read_only,
  one_at_a_time,  // each grant takes back the one before
};

struct Habits {
  Dmi dmi = Dmi::whole;
  bool waits = false;   // in b_transport, in the place of an annotation
  bool queues = false;  // serves one burst at a time
  double latency_ns = 200;
  bool grants_have_latency = true;
};

// It starts at fpga::memory_base.
class UserMemory : public sc_core::sc_module {
 public:
  UserMemory(const sc_core::sc_module_name& name, std::size_t size, Habits habits)
      : sc_module(name), habits(habits), bytes(size), written(size) {
    socket.register_b_transport(this, &UserMemory::b_transport);
    socket.register_get_direct_mem_ptr(this, &UserMemory::get_direct_mem_ptr);
  }

  unsigned char* at(std::uint64_t address) { return &bytes.at(address - fpga::memory_base); }

  // Takes back all grants, and spoils what they pointed to.
  void move() {
    socket->invalidate_direct_mem_ptr(0, ~0ULL);
    left_ = bytes;
    left_.swap(bytes);
    std::ranges::fill(left_, 0x5A);
  }

  tlm_utils::simple_target_socket<UserMemory, 64> socket{"socket"};
  Habits habits;
  Bytes bytes;
  std::vector<bool> written;  // by b_transport
  int bursts = 0;
  std::function<void()> before_burst = [] {};

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
    ++bursts;
    before_burst();
    const std::uint64_t offset = payload.get_address() - fpga::memory_base;
    const std::uint64_t length = payload.get_data_length();
    EXPECT_EQ(offset / burst_bytes, (offset + length - 1) / burst_bytes);
    EXPECT_EQ(payload.get_byte_enable_ptr(), nullptr);
    if (habits.queues && free_at_ > sc_time_stamp() + delay) delay = free_at_ - sc_time_stamp();
    delay += ns(habits.latency_ns);
    free_at_ = sc_time_stamp() + delay;
    if (habits.waits) wait(std::exchange(delay, {}));
    if (offset >= bytes.size()) return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    if (payload.is_read()) {
      std::memcpy(payload.get_data_ptr(), &bytes[offset], length);
    } else {
      std::memcpy(&bytes[offset], payload.get_data_ptr(), length);
      std::fill_n(written.begin() + std::ptrdiff_t(offset), length, true);
    }
    payload.set_dmi_allowed(habits.dmi != Dmi::none);
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& grant) {
    const std::uint64_t offset = payload.get_address() - fpga::memory_base;
    const std::uint64_t page = offset / fpga::page_bytes;
    // A refusal has these flags too: it says that no access is granted, anywhere.
    if (habits.dmi == Dmi::none) grant.allow_read_write();
    if (habits.dmi == Dmi::none || offset >= bytes.size()) return false;
    if (habits.dmi == Dmi::pages && page % 3 == 2) return false;
    if (habits.dmi == Dmi::one_at_a_time) move();
    const std::uint64_t first = habits.dmi == Dmi::pages ? page * fpga::page_bytes : 0;
    const std::uint64_t size = habits.dmi == Dmi::pages ? fpga::page_bytes : bytes.size();
    grant.set_dmi_ptr(&bytes[first]);
    grant.set_start_address(fpga::memory_base + first);
    grant.set_end_address(fpga::memory_base + first + size - 1);
    grant.set_granted_access(habits.dmi == Dmi::read_only ? tlm::tlm_dmi::DMI_ACCESS_READ
                                                          : tlm::tlm_dmi::DMI_ACCESS_READ_WRITE);
    if (habits.grants_have_latency) {
      grant.set_read_latency(ns(habits.latency_ns));
      grant.set_write_latency(ns(habits.latency_ns));
    }
    return true;
  }

  static constexpr std::uint64_t burst_bytes = 256;  // of the built-in boards
  Bytes left_;
  sc_time free_at_;
};

}  // namespace presil::test
