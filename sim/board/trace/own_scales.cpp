#include "sim/board/trace/own_scales.h"

#include <utility>
#include <vector>

#include "models/fpga/engines.h"

namespace presil::fpga {
namespace {

// As the model computes it, for this operation alone.
std::uint64_t scale_of(const Operation& operation, MemoryPort& memory) {
  if (memory.map(operation.output) == nullptr) return scale_after_restart;
  std::vector<const std::byte*> inputs;
  for (const Operand& input : operation.inputs()) {
    inputs.push_back(memory.map(input));
    if (inputs.back() == nullptr) return scale_after_restart;
  }
  std::vector<std::byte> output(operation.output.extent());
  return scale_register(info(operation.engine).compute(operation, inputs, output.data()));
}

// The high half grows with the magnitude, and the low half falls.
std::uint64_t of_larger_magnitude(std::uint64_t one, std::uint64_t other) {
  const bool high_halves_differ = (one >> 32) != (other >> 32);
  return high_halves_differ ? std::max(one, other) : std::min(one, other);
}

}  // namespace

void OwnScales::commanded(std::uint32_t process) {
  waiting_.push_back({process, std::exchange(processes_[process].restarts, false)});
}

std::optional<std::uint64_t> OwnScales::on_start(const Operation& operation, MemoryPort& memory) {
  const Command command = waiting_.front();
  waiting_.pop_front();
  running_ = command.process;
  std::uint64_t& own = processes_[running_].scale;
  if (command.restarts) own = scale_after_restart;
  follows_board_ = own == (operation.restarts_scale ? scale_after_restart : boards_scale_);
  if (follows_board_) return std::nullopt;
  own = of_larger_magnitude(own, scale_of(operation, memory));
  return own;
}

void OwnScales::on_finish(const Result& result) {
  boards_scale_ = result.scale;
  if (follows_board_) processes_[running_].scale = result.scale;
}

}  // namespace presil::fpga
