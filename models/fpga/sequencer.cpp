#include "models/fpga/sequencer.h"

#include <algorithm>

#include "models/fpga/clocked_core.h"

namespace presil::fpga {

using sc_core::sc_time;
using sc_core::sc_time_stamp;

Sequencer::Sequencer(const sc_core::sc_module_name& name, const AcceleratorSetup& setup,
                     Clock& clock, RegisterFile& file, Dma& dma)
    : sc_module(name), setup_(setup), clock_(clock), file_(file), dma_(dma) {
  SC_METHOD(step);
  sensitive << step_event_ << irq_event_;
  if (clocked_ != nullptr) {
    SC_METHOD(on_clocked_end);
    sensitive << *setup.operation_ended;
    dont_initialize();
  }
  if (!setup.dmi_only) {
    SC_THREAD(transfer_thread);
  }
}

void Sequencer::command(const Operation& operation, const sc_time& delay) {
  Job& job = jobs_[static_cast<std::size_t>(operation.engine)];
  job.operation = operation;
  job.commanded = sc_time_stamp() + delay;
  job.pending = true;
  if (state_ == State::idle && !next_step_) step_at(job.commanded);
  if (clocked_ != nullptr) clocked_->explain_command(operation, dma_);
  setup_.listener->on_start(operation);
}

void Sequencer::interrupt_cleared(const sc_time& delay) {
  irq_high_until_ = sc_time_stamp() + delay;
  irq_event_.cancel();
  irq_event_.notify(delay);
}

const Operation* Sequencer::operation_using(Block block) const {
  for (const Job& job : jobs_) {
    if (job.pending && uses_block(setup_.params.interface, job.operation.engine, block)) {
      return &job.operation;
    }
  }
  return nullptr;
}

bool Sequencer::may_change_within(const sc_time& delay) const {
  return state_ == State::transferring || (next_step_ && *next_step_ <= sc_time_stamp() + delay);
}

bool Sequencer::is_caller() const {
  return sc_core::sc_get_current_process_handle().get_parent_object() == this;
}

bool Sequencer::is_due() const { return next_step_ && *next_step_ <= sc_time_stamp(); }

void Sequencer::wait_until_settled() {
  while (is_due()) sc_core::wait(sc_core::SC_ZERO_TIME);
}

void Sequencer::wait_until_unused(Block block) {
  while (operation_using(block) != nullptr) sc_core::wait(completed_event_);
}

void Sequencer::step_at(const sc_time& time) {
  next_step_ = time;
  step_event_.notify(time - sc_time_stamp());
}

template <typename Call>
void Sequencer::call_core(Call call) {
  try {
    if (!core_failed_) call(*setup_.core);
  } catch (FinalFinding& thrown) {
    core_failed_ = true;
    setup_.listener->on_finding(std::move(thrown.finding), current_->operation.number);
  } catch (...) {
    core_failed_ = true;
    setup_.listener->on_exception(std::current_exception());
  }
}

// The one process that writes irq.
void Sequencer::step() {
  if (is_due()) {
    next_step_.reset();
    if (state_ == State::running) {
      finish();
    } else if (state_ == State::transferred) {
      complete();
    }
    if (state_ == State::idle) start_next();
  }
  irq.write(file_.interrupt_is_raised() || sc_time_stamp() < irq_high_until_);
}

void Sequencer::start_next() {
  current_ = nullptr;
  for (Job& job : jobs_) {
    if (!job.pending) continue;
    if (current_ == nullptr || job.operation.number < current_->operation.number) current_ = &job;
  }
  if (current_ == nullptr) return;
  if (current_->commanded > sc_time_stamp()) return step_at(current_->commanded);
  const Operation& operation = current_->operation;
  started_ = sc_time_stamp();
  cycles_ = 0;
  core_failed_ = false;
  result_ = {.interrupt = operation.interrupt_bit, .scale = scale_after_restart, .bus_error = true};
  if (!dma_.map_operands(operation)) return start_transfer();
  call_core([&](Core& core) { cycles_ = core.start(operation, dma_); });
  state_ = State::running;
  if (clocked_ == nullptr) step_at(started_ + clock_.time_of_cycles(cycles_));
}

void Sequencer::finish() {
  if (!dma_.map_operands(current_->operation)) return start_transfer();
  call_core([&](Core& core) { result_ = core.finish(current_->operation, dma_); });
  cycles_ = result_.cycles.value_or(cycles_);
  complete();
}

void Sequencer::complete() {
  state_ = State::idle;
  current_->pending = false;
  file_.complete(result_);
  completed_event_.notify();
  setup_.listener->on_finish(current_->operation, cycles_, result_.bus_error);
}

void Sequencer::start_transfer() {
  state_ = State::transferring;
  transfer_event_.notify();
}

void Sequencer::transfer_thread() {
  while (true) {
    while (state_ != State::transferring) wait(transfer_event_);
    transfer();
  }
}

// The operation takes its engine's cycles at the latency that the bursts have shown, and longer if
// the memory has not finished with them by then.
void Sequencer::transfer() {
  const Operation& operation = current_->operation;
  const auto planned_cycles = [&] {
    return info(operation.engine).cycles(operation, setup_.params, dma_.latency_cycles());
  };
  const bool was_started = cycles_ != 0;
  const bool has_inputs = dma_.read_inputs(operation);
  if (!was_started) call_core([&](Core& core) { cycles_ = core.start(operation, dma_); });
  call_core([&](Core& core) { result_ = core.finish(operation, dma_); });
  if (has_inputs && !core_failed_) {
    const sc_time write_time =
        started_ + clock_.time_of_cycles(planned_cycles() - dma_.latency_cycles());
    if (write_time > sc_time_stamp()) wait(write_time - sc_time_stamp());
    result_.bus_error = !dma_.write_output(operation);
  }
  const sc_time end = std::max(sc_time_stamp(), started_ + clock_.time_of_cycles(planned_cycles()));
  cycles_ = clock_.cycles_in(end - started_);
  state_ = State::transferred;
  step_at(end);
}

}  // namespace presil::fpga
