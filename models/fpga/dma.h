// The accelerator's way to memory: DMI where that is granted, and else bursts by b_transport.
//
// It asks for DMI afresh whenever time has passed, and uses a grant only until it is invalidated.
// A burst is at most the board's burst_beats long, never crosses a multiple of that, and has no
// byte enables. Writes cover the rows of the output, and none of the padding between them.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <cstdlib>
#include <memory>
#include <optional>
#include <systemc>
#include <tlm>

#include "models/fpga/accelerator_setup.h"
#include "models/fpga/clock.h"

namespace presil::fpga {

// As a MemoryPort it has the operands that were last mapped or read. With dmi_only, it has all that
// DMI reaches.
class Dma : public sc_core::sc_module, public MemoryPort {
 public:
  tlm_utils::simple_initiator_socket<Dma, 64> socket{"socket"};

  Dma(const sc_core::sc_module_name& name, const AcceleratorSetup& setup, Clock& clock);

  // Can the core work on the operands where they are? The answer holds until time passes.
  bool map_operands(const Operation& operation);

  // For a thread. These copy the inputs to buffers, and the output from its buffer. Each returns
  // when its last burst has ended. After an error response it stops, and the port is empty.
  bool read_inputs(const Operation& operation);
  bool write_output(const Operation& operation);

  std::span<std::byte> resolve(std::uint64_t address) override;
  // That of the slowest operand, and at least 1.
  std::uint32_t latency_cycles() override;

 private:
  struct View {
    std::uint64_t address;
    std::span<std::byte> bytes;
  };
  // An operand on its way.
  struct Stream {
    tlm::tlm_command command;
    const Operand* operand;
    Strided bytes;
    Range left = bytes.extent;
    sc_core::sc_time shortest_burst = sc_core::sc_max_time();
  };
  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  std::span<std::byte> request_dmi(tlm::tlm_command command, std::uint64_t address);
  bool map_operand(tlm::tlm_command command, const Operand& operand);
  bool allocate_buffers(const Operation& operation);
  bool transfer(const Operation& operation, std::span<Stream> streams);
  bool transfer_next(const Operation& operation, Stream& stream);
  // Gives the burst's latency, or nothing after an error response.
  std::optional<sc_core::sc_time> burst(tlm::tlm_command command, std::uint64_t address,
                                        std::span<std::byte> bytes);
  void wait_for_bursts();
  void invalidate_direct_mem_ptr(sc_dt::uint64 first, sc_dt::uint64 last);

  const AcceleratorSetup& setup_;
  Clock& clock_;
  tlm::tlm_generic_payload payload_;
  tlm::tlm_dmi grant_;  // the latest answer to a request
  bool grant_is_valid_ = false;
  bool was_invalidated_ = false;  // since map_operands() began
  PerOperand<View> views_;
  std::uint64_t output_address_ = 0;
  std::unique_ptr<std::byte, Free> buffers_;
  std::uint64_t buffers_bytes_ = 0;
  sc_core::sc_time latency_;
  sc_core::sc_time bursts_end_;
};

}  // namespace presil::fpga
