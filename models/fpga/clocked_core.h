// The side of a core that is clocked, as RTL is. Such a core does not know in advance how long an
// operation takes: its owner lets time pass, and learns from that when each one ends.
#pragma once

#include <cstdint>
#include <optional>

#include "models/fpga/core.h"

namespace presil::fpga {

// Times are in picoseconds. The writes that the Core has been given are made by the next run_to().
class ClockedCore {
 public:
  static constexpr std::uint64_t until_operation_ends = ~std::uint64_t{0};

  // Tells what the oldest command that has not been explained asks for. Until then that command,
  // and each write after it, is held back. The memory must stay until finish().
  virtual void explain_command(const Operation& operation, MemoryPort& memory) = 0;

  // Clocks it up to that time, or to the end of the oldest operation that finish() has not had.
  // Returns the time of that end, which is later than `ps` only if a read has shown it already.
  virtual std::optional<std::uint64_t> run_to(std::uint64_t ps) = 0;

  // How far it has been clocked. An access takes it past the time that it was asked to run to.
  [[nodiscard]] virtual std::uint64_t now_ps() const = 0;

 protected:
  ~ClockedCore() = default;
};

}  // namespace presil::fpga
