#include "sim/board/trace/own_scales.h"

#include <utility>

#include "models/fpga/scale.h"

namespace presil::fpga {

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
  own = scale_of_larger_magnitude(own, scale_of(operation, memory));
  return own;
}

void OwnScales::on_finish(const Result& result) {
  boards_scale_ = result.scale;
  if (follows_board_) processes_[running_].scale = result.scale;
}

}  // namespace presil::fpga
