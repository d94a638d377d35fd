// Runs the engines' operations in simulated time, and drives the interrupt line.
//
// The engines share one DMA, so operations run one at a time, in the order of their commands. Where
// DMI reaches every operand, the output and the interrupt appear together, when the core's cycles
// have passed. Otherwise a thread reads the inputs at the start, and writes the output just before
// the interrupt. A clocked core does not tell its cycles, so its operation ends at an event.
#pragma once

#include <array>
#include <optional>
#include <systemc>

#include "models/fpga/dma.h"
#include "models/fpga/register_file.h"

namespace presil::fpga {

class Sequencer : public sc_core::sc_module {
 public:
  sc_core::sc_out<bool> irq{"irq"};

  SC_HAS_PROCESS(Sequencer);
  Sequencer(const sc_core::sc_module_name& name, const AcceleratorSetup& setup, Clock& clock,
            RegisterFile& file, Dma& dma);

  // Each `delay` is from the kernel's time to the access that caused the call.
  void command(const Operation& operation, const sc_core::sc_time& delay);  // for an idle engine
  void interrupt_cleared(const sc_core::sc_time& delay);

  // An unfinished operation that has its parameters in that block, or null.
  [[nodiscard]] const Operation* operation_using(Block block) const;

  // Might an operation start or end within that time?
  [[nodiscard]] bool may_change_within(const sc_core::sc_time& delay) const;
  // Is the running process its own? Then an access is from the DMA, and cannot wait for an engine.
  [[nodiscard]] bool is_caller() const;
  // These two are for a thread. The first lets all happen that is due at the kernel's time.
  void wait_until_settled();
  void wait_until_unused(Block block);

 private:
  enum class State { idle, running, transferring, transferred };

  struct Job {
    Operation operation;
    sc_core::sc_time commanded;
    bool pending = false;
  };

  void step();
  void on_clocked_end() { step_at(sc_core::sc_time_stamp()); }
  void start_next();
  void finish();
  void complete();
  void transfer_thread();
  void transfer();
  void start_transfer();
  void step_at(const sc_core::sc_time& time);
  [[nodiscard]] bool is_due() const;
  // Nothing may be thrown through a process, so the listener gets what the core throws.
  template <typename Call>
  void call_core(Call call);

  const AcceleratorSetup& setup_;
  Clock& clock_;
  RegisterFile& file_;
  Dma& dma_;
  ClockedCore* clocked_ = setup_.core->clocked();
  std::array<Job, engines.size()> jobs_;
  Job* current_ = nullptr;
  State state_ = State::idle;
  sc_core::sc_time started_;
  std::uint64_t cycles_ = 0;
  Result result_;
  bool core_failed_ = false;
  std::optional<sc_core::sc_time> next_step_;
  sc_core::sc_time irq_high_until_;
  sc_core::sc_event step_event_, irq_event_, transfer_event_, completed_event_;
};

}  // namespace presil::fpga
