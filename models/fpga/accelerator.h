// The Paddle-Mobile FPGA accelerator as a SystemC module, under the TLM-2.0 base protocol.
// docs/systemc.md describes its responses, its timing and its reports.
//
// This header is installed, so it is C++17 and includes no other of presil's.
#pragma once

#include <memory>
#include <string>
#include <systemc>
#include <tlm>

namespace presil::fpga {

struct AcceleratorSetup;

class Accelerator : public sc_core::sc_module {
 public:
  tlm::tlm_target_socket<64> registers{"registers"};  // 4 KiB, addressed from 0
  tlm::tlm_initiator_socket<64> memory{"memory"};     // with the addresses that the driver wrote
  sc_core::sc_out<bool> irq{"irq"};                   // high while INTERRUPT is not 0

  // `board` is the name of a built-in board, such as "v2", or the path of a board's file. One that
  // cannot be used is an SC_REPORT_ERROR.
  Accelerator(const sc_core::sc_module_name& name, const std::string& board);
  // For presil's own platform.
  Accelerator(const sc_core::sc_module_name& name, AcceleratorSetup setup);
  ~Accelerator() override;

  [[nodiscard]] const char* kind() const override { return "presil::fpga::Accelerator"; }

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace presil::fpga
