// One operation on its way through a design: when it ran, and what it did on the memory port.
#pragma once

#include <optional>

#include "models/fpga/core.h"
#include "sim/rtl/adapter/write_log.h"

namespace presil::rtl {

// Cycles are those of the board, and do not start again with each operation.
struct OperationRun {
  enum class State { explained, commanded, ended };

  struct Read {
    std::uint64_t address;
    std::uint64_t cycle;
  };

  fpga::Operation operation;
  fpga::MemoryPort* memory = nullptr;
  State state = State::explained;
  std::uint64_t first_cycle = 0;  // of its command, or after the end of the operation before it
  std::uint64_t end_cycle = 0;    // after the one in which its interrupt rose
  bool was_shown = false;         // has the program read its interrupt?
  std::optional<std::uint64_t> scale;  // unless the register changed before it could be read
  fpga::Result result;

  WriteLog log;
  std::uint64_t beats_read = 0;  // as its bursts have asked for
  std::uint64_t beats_written = 0;
  std::uint64_t last_transfer = 0;  // the cycle
  std::optional<Read> stray_read;   // the first from a page that holds no operand
};

}  // namespace presil::rtl
