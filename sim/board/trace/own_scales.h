// The scale that each process would get from a board of its own.
//
// The scale register holds the largest magnitude since it was last written, whoever commanded the
// operations. Digests take each process's own, so that they do not depend on the other processes.
#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "models/fpga/core.h"
#include "models/fpga/register_map.h"

namespace presil::fpga {

class OwnScales {
 public:
  void forked(std::uint32_t child, std::uint32_t parent) { processes_[child] = processes_[parent]; }
  void wrote_scale(std::uint32_t process) { processes_[process].restarts = true; }
  void commanded(std::uint32_t process);

  // Operations start in the order of their commands. Gives the scale that this one leaves for its
  // process, unless that is sure to be the board's.
  std::optional<std::uint64_t> on_start(const Operation& operation, MemoryPort& memory);
  void on_finish(const Result& result);

 private:
  struct State {
    std::uint64_t scale = scale_after_restart;
    bool restarts = false;  // at its next command
  };
  struct Command {
    std::uint32_t process = 0;
    bool restarts = false;
  };

  std::unordered_map<std::uint32_t, State> processes_;
  std::deque<Command> waiting_;
  std::uint32_t running_ = 0;
  bool follows_board_ = true;  // does the running operation?
  std::uint64_t boards_scale_ = scale_after_restart;
};

}  // namespace presil::fpga
