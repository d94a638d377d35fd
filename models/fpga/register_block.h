// The register page as a TLM-2.0 target. It checks each access against the register map, whatever
// core stands behind it, and hands each command's operation to the sequencer.
//
// An access takes effect at its annotated time, and then adds the board's register_ns. It waits
// only if an operation starts or ends before that time, or if it reprograms a running engine. A
// caller that is no thread cannot wait: it gets TLM_GENERIC_ERROR_RESPONSE for such a write, and
// may try again later. So does the accelerator's own DMA, which would wait for itself.
#pragma once

#include <tlm_utils/simple_target_socket.h>

#include <systemc>
#include <tlm>

#include "models/fpga/sequencer.h"

namespace presil::fpga {

class RegisterBlock : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<RegisterBlock, 64> socket{"socket"};

  RegisterBlock(const sc_core::sc_module_name& name, const AcceleratorSetup& setup, Clock& clock,
                RegisterFile& file, Sequencer& sequencer);

 private:
  using Status = tlm::tlm_response_status;

  void start_of_simulation() override;
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  unsigned transport_dbg(tlm::tlm_generic_payload& payload);

  Status access(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  Status access_missing(std::uint32_t offset, bool is_write);
  void read(const Register& target, tlm::tlm_generic_payload& payload,
            const sc_core::sc_time& delay);
  Status write(const Register& target, const RegisterWrite& access, sc_core::sc_time& delay);
  // False if the write would reprogram a running engine, and the caller cannot wait for its end.
  bool wait_for_engine(const Register& target, const RegisterWrite& access,
                       sc_core::sc_time& delay);
  void report(Finding finding) { setup_.listener->on_finding(std::move(finding), 0); }

  const AcceleratorSetup& setup_;
  Clock& clock_;
  RegisterFile& file_;
  Sequencer& sequencer_;
  sc_core::sc_time access_time_;
  std::uint64_t reported_busy_ = 0;  // that operation's number, so that a retry is no new finding
};

// The finding for an access at an offset where the board has nothing.
Finding unknown_register(const Params& params, std::uint32_t offset, bool is_write);

}  // namespace presil::fpga
