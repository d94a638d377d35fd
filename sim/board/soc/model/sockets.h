// What presil binds to a model's sockets: the CPU to each target, and memory to each initiator.
#pragma once

#include <tlm>

#include "sim/board/soc/model/module.h"
#include "sim/rtl/bus/cpu_port.h"
#include "sim/rtl/bus/memory.h"

namespace presil::soc_board {

// Makes each access with b_transport, from a thread, so the model may wait.
class CpuSocket final : public sc_core::sc_module,
                        public rtl::CpuPort,
                        private tlm::tlm_bw_transport_if<> {
 public:
  SC_HAS_PROCESS(CpuSocket);
  CpuSocket(const sc_core::sc_module_name& name, const Module::Socket& target);

  void leave_reset() override {}
  void begin(const Access& access) override;
  bool step() override { return false; }
  [[nodiscard]] bool is_busy() const override { return is_busy_; }
  [[nodiscard]] std::string awaited_signal() const override { return ""; }
  [[nodiscard]] std::string_view error() const override { return error_; }

 private:
  void serve();
  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

  std::shared_ptr<sc_core::sc_port_b<tlm::tlm_fw_transport_if<>>> socket_;
  tlm::tlm_generic_payload payload_;
  sc_core::sc_event begun_;
  bool is_busy_ = false;
  std::string error_;
};

// Carries out each transaction at once, and annotates its latency and a cycle for each beat. It
// grants no DMI, since the checks must see each access.
class MemorySocket final : public sc_core::sc_module, private tlm::tlm_fw_transport_if<> {
 public:
  MemorySocket(const sc_core::sc_module_name& name, const Module::Socket& initiator,
               rtl::Memory& memory, const sc_core::sc_time& period);

  std::uint32_t latency_cycles = 0;
  rtl::MasterCounts counts;

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override;
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                                     sc_core::sc_time& delay) override;
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& grant) override;
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) override;

  bool transfer(bool writes, std::uint64_t address, std::span<std::byte> bytes);
  bool transfer_enabled_bytes(tlm::tlm_generic_payload& payload);

  std::shared_ptr<sc_core::sc_export_base> socket_;
  rtl::Memory& memory_;
  sc_core::sc_time period_;
  std::uint32_t beat_bytes_;
};

}  // namespace presil::soc_board
