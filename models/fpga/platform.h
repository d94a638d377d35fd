// An FPGA board as the CPU sees it: a register page and simulated time. No SystemC in this header.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "models/fpga/device_memory.h"
#include "models/fpga/observer.h"
#include "models/fpga/params.h"
#include "models/fpga/register_map.h"

namespace presil::fpga {

class Core;

inline constexpr std::uint64_t accelerator_base = 0x8000'0000;  // where the CPU sees the registers

// A CPU's socket, a router, DRAM over `memory`, and the accelerator with its interrupt signal.
//
// The observer is called from inside these methods, on the caller's own stack, never from a SystemC
// process. It may throw, and what the core throws comes out the same way. Its findings are:
// - final `unsupported`: a command for an engine, or a register, that is not modelled;
// - final `bad-register`: a command whose fields are invalid or disagree;
// - final `bad-address`, `out-of-bounds`: an operand that starts or ends beyond the bus's 32 bits;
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

  // The whole register that holds `offset`, if there is one. It has no effect, and takes no time.
  std::optional<std::uint64_t> peek(std::uint32_t offset);
  bool interrupt_line();

  [[nodiscard]] bool busy() const;  // is any operation running?
  // Is the core RTL? It then has to see every access, so peek() and the next do not speak for it.
  [[nodiscard]] bool is_clocked() const;
  [[nodiscard]] bool ends_any_during_next_access() const;
  void advance(std::uint64_t ns);
  // While it is not busy: time that a clocked core lives through, and that now_ps() leaves out.
  void pass_idle_time(std::uint64_t ns);
  void finish_next();  // moves time to the end of the operation that ends first, if there is one
  [[nodiscard]] std::uint64_t now_ps() const;
  [[nodiscard]] std::uint64_t now_ns() const { return now_ps() / 1000; }

  // Slow memory, for the operations that start from now on.
  void set_extra_memory_latency(std::uint32_t cycles);

  // That memory is freed, or refuses accesses from now on. Takes back DMI to it.
  void forget(std::uint64_t address, std::uint64_t bytes);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace presil::fpga
