// Hears what the accelerator does.
#pragma once

#include <cstdint>

#include "models/base/finding.h"
#include "models/fpga/operation.h"

namespace presil::fpga {

class Observer {
 public:
  virtual ~Observer() = default;

  // A valid command was written. The engine has not touched memory yet.
  virtual void on_start(const Operation& operation) = 0;

  // The output is in memory and the interrupt is raised. After a bus error (an operand reached
  // where no memory is) the operation still finishes, with its output undefined.
  virtual void on_finish(const Operation& operation, std::uint64_t cycles, bool bus_error) = 0;

  // A broken rule, without a stack. `operation` is the number of the one at fault, or 0 for the
  // access in progress. After a final one the board cannot go on without making data up.
  virtual void on_finding(Finding finding, std::uint64_t operation) = 0;
};

}  // namespace presil::fpga
