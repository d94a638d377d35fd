// Memory as a TLM-2.0 target, addressed from 0.
//
// Each transaction has the same latency, which is annotated and never waited for. Byte enables and
// streaming are carried out. An access that reaches where no memory is changes nothing, and gets
// TLM_ADDRESS_ERROR_RESPONSE. DMI is granted for a block at a time.
//
// This header is installed, so it is C++17 and includes no other of presil's.
#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <cstdint>
#include <functional>
#include <systemc>
#include <tlm>

namespace presil::soc {

class Dram : public sc_core::sc_module {
 public:
  // Bytes that lie together in the host's memory.
  struct Block {
    std::uint64_t address = 0;
    unsigned char* data = nullptr;
    std::uint64_t bytes = 0;
  };
  // Gives a block that holds the address, or an empty one where no memory is.
  using FindBlock = std::function<Block(std::uint64_t address)>;

  tlm_utils::simple_target_socket<Dram, 64> socket;

  // With bytes of its own, which start as 0.
  Dram(const sc_core::sc_module_name& name, std::uint64_t bytes, const sc_core::sc_time& latency);
  // Over another's bytes. Call invalidate() before a block goes away.
  Dram(const sc_core::sc_module_name& name, FindBlock find_block, const sc_core::sc_time& latency);

  // These two take back DMI grants, so call them only once the socket is bound and elaborated.
  void set_latency(const sc_core::sc_time& latency);
  void invalidate(std::uint64_t address, std::uint64_t bytes);

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& grant);

  // Calls visit(memory, offset, bytes) for each block's part, up to where memory ends. Returns how
  // many bytes that was.
  template <typename Visit>
  unsigned for_each_part(std::uint64_t address, unsigned bytes, Visit visit) const;

  FindBlock find_block_;
  sc_core::sc_time latency_;
};

}  // namespace presil::soc
