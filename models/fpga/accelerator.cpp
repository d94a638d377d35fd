#include "models/fpga/accelerator.h"

#include "models/fpga/register_block.h"

namespace presil::fpga {

struct Accelerator::Parts {
  explicit Parts(AcceleratorSetup given) : setup(std::move(given)) {}

  AcceleratorSetup setup;
  Clock clock{setup.params.period_ps()};
  RegisterFile file{setup.params.interface};
  Dma dma{"dma", setup, clock};
  Sequencer sequencer{"sequencer", setup, clock, file, dma};
  RegisterBlock register_block{"register_block", setup, clock, file, sequencer};
};

Accelerator::Accelerator(const sc_core::sc_module_name& name, AcceleratorSetup setup)
    : sc_module(name), parts_(std::make_unique<Parts>(std::move(setup))) {
  parts_->setup.core->report_to(
      [&listener = *parts_->setup.listener](Finding finding, std::uint64_t operation) {
        listener.on_finding(std::move(finding), operation);
      });
  registers.bind(parts_->register_block.socket);
  parts_->dma.socket.bind(memory);
  parts_->sequencer.irq.bind(irq);
}

Accelerator::~Accelerator() = default;

}  // namespace presil::fpga
