// An FPGA board as the CPU sees it: a register page and simulated time. No SystemC in this header.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "models/base/finding.h"
#include "models/fpga/device_memory.h"
#include "models/fpga/operation.h"
#include "models/fpga/params.h"

namespace presil::fpga {

class Core;

// Called from inside Platform's methods, on the caller's own stack, never from a SystemC process.
class Observer {
 public:
  virtual ~Observer() = default;

  // A valid command was written. The engine has not touched memory yet.
  virtual void on_start(const Operation& operation) = 0;

  // The output is in memory and the interrupt is raised. After a bus error (an operand reached
  // where DeviceMemory has nothing) the operation still finishes, with its output undefined.
  virtual void on_finish(const Operation& operation, std::uint64_t cycles, bool bus_error) = 0;

  // A broken rule, without a stack. `operation` is the number of the one at fault, or 0 for the
  // access in progress. After a fatal one the board cannot go on without making data up.
  virtual void on_finding(Finding finding, std::uint64_t operation, bool fatal) = 0;
};

// Checks each access against the register map, whatever stands behind it:
// - fatal `unsupported`: a command for an engine, or a register, that is not modelled;
// - fatal `bad-register`: a command whose fields are invalid or disagree;
// - fatal `bad-address`, `out-of-bounds`: an operand that starts or ends beyond the bus's 32 bits;
// - `bad-register`: an unknown register (reads 0) or a write to a read-only one (dropped), and as a
//   warning a write narrower than 64 bits (merged; a command starts when its byte 0 is written);
// - `busy`: a changed register or a new command for a running engine (which finishes first).
// Operands may start at any byte, and have any length, 0 included.
class Platform {
 public:
  // Without a core, the engines are the models.
  Platform(const Params& params, DeviceMemory& memory, Observer& observer);
  Platform(const Params& params, DeviceMemory& memory, Observer& observer,
           std::unique_ptr<Core> core);
  ~Platform();

  // `bytes` is 1 to 8 and stays within one aligned 64-bit register. Each access takes its time.
  // A read clears only the interrupt bits that it covers.
  std::uint64_t read(std::uint32_t offset, std::uint32_t bytes = 8);
  void write(std::uint32_t offset, std::uint64_t value, std::uint32_t bytes = 8);

  [[nodiscard]] bool busy() const;  // is any operation running?
  void advance(std::uint64_t ns);
  void finish_next();  // moves time to the end of the operation that ends first, if there is one
  [[nodiscard]] std::uint64_t now_ps() const;
  [[nodiscard]] std::uint64_t now_ns() const { return now_ps() / 1000; }

  // Slow memory, for the operations that start from now on.
  void set_extra_memory_latency(std::uint32_t cycles);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

// An access in the register map's words: "CONVERT_CMD (0x400) = 0x2 {mode=fp32>fp16}".
std::string describe_register(Interface interface, std::uint32_t offset, std::uint64_t value);

}  // namespace presil::fpga
