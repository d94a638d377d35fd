#include "sim/rtl/adapter/mixed_core.h"

#include "models/fpga/engines.h"
#include "models/fpga/scale.h"

namespace presil::rtl {
namespace {

constexpr std::uint32_t interrupt_offset = fpga::offset_of("INTERRUPT");
constexpr std::uint32_t status_offset = fpga::offset_of("HARDWARE_STATUS");
constexpr std::uint32_t scale_offset = fpga::offset_of("SCALE_PARAMETER");
constexpr std::uint32_t pooling_command_offset = fpga::offset_of("POOLING_CMD");

}  // namespace

void MixedCore::write(const fpga::RegisterWrite& access, bool is_command) {
  const fpga::Register& target = *find_register(interface_, access.offset);
  if (!target.is_in_rtl()) return;
  if (target.offset == scale_offset) shown_scale_ = fpga::scale_after_restart;
  if (is_command && target.offset == pooling_command_offset) {
    model_has_pooling_command_ = !info(engine_started_by(target, access.value)).has_rtl;
    if (model_has_pooling_command_) return;
  }
  rtl_->write(access, is_command);
}

// Where it has no answer, the register file has the model's.
std::optional<std::uint64_t> MixedCore::read(std::uint32_t offset, std::uint64_t lanes) {
  const bool is_models = !find_register(interface_, offset)->is_in_rtl() ||
                         (offset == status_offset && model_has_status_) ||
                         (offset == pooling_command_offset && model_has_pooling_command_);
  if (is_models) return std::nullopt;
  std::optional<std::uint64_t> value = rtl_->read(offset, lanes);
  if (offset == interrupt_offset) {
    if (value) *value |= interrupts_;
    interrupts_ &= ~lanes;
  }
  if (value && offset == scale_offset && shown_scale_ != fpga::scale_after_restart) {
    value = fpga::scale_of_larger_magnitude(*value, shown_scale_);
  }
  return value;
}

void MixedCore::explain_command(const fpga::Operation& operation, fpga::MemoryPort& memory) {
  Command& command = commands_.emplace_back(operation, &memory, !info(operation.engine).has_rtl);
  Side& own = command.is_on_model ? model_side_ : rtl_side_;
  Side& other = command.is_on_model ? rtl_side_ : model_side_;
  other.has_missed_restart |= operation.restarts_scale;
  command.operation.restarts_scale |= std::exchange(own.has_missed_restart, false);
  release_commands();
}

// The engines share one DMA, so the design gets no command while the model has an earlier one.
void MixedCore::release_commands() {
  for (Command& command : commands_) {
    if (command.is_on_model) return;
    if (std::exchange(command.is_released, true)) continue;
    rtl_->explain_command(command.operation, *command.memory);
  }
}

std::uint64_t MixedCore::start(const fpga::Operation& operation, fpga::MemoryPort& memory) {
  if (!commands_.front().is_on_model) return rtl_->start(operation, memory);
  cycles_ = model_.start(operation, memory);
  end_ps_ = now_ps() + cycles_ * period_ps_;
  rtl_->pass_over_operation(operation.number);
  return 0;
}

std::optional<std::uint64_t> MixedCore::run_to(std::uint64_t ps) {
  if (!end_ps_) return rtl_->run_to(ps);
  rtl_->run_to(std::min(ps, *end_ps_));
  return ps >= *end_ps_ ? end_ps_ : std::nullopt;
}

fpga::Result MixedCore::finish(const fpga::Operation& operation, fpga::MemoryPort& memory) {
  const Command command = std::move(commands_.front());
  commands_.pop_front();
  if (operation.restarts_scale) rtl_side_.scale = model_side_.scale = fpga::scale_after_restart;
  fpga::Result result = command.is_on_model ? model_.finish(command.operation, memory)
                                            : rtl_->finish(command.operation, memory);
  model_has_status_ = command.is_on_model;
  (command.is_on_model ? model_side_ : rtl_side_).scale = result.scale;
  const Side& other = command.is_on_model ? rtl_side_ : model_side_;
  if (other.scale != fpga::scale_after_restart) {
    result.scale = fpga::scale_of_larger_magnitude(result.scale, other.scale);
  }
  shown_scale_ = command.is_on_model ? result.scale : model_side_.scale;
  if (command.is_on_model) {
    result.cycles = cycles_;
    interrupts_ |= result.interrupt;
    end_ps_.reset();
  }
  release_commands();
  return result;
}

}  // namespace presil::rtl
