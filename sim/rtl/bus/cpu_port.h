// The CPU at a design's slave port. It makes one access at a time, of one beat.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "sim/rtl/axi/stalls.h"
#include "sim/rtl/bus/bins.h"
#include "sim/rtl/ports/buses.h"

namespace presil::rtl {

class CpuPort {
 public:
  // It is aligned to its size, which is a power of two and no wider than the bus.
  struct Access {
    bool writes = false;
    std::uint64_t address = 0;
    std::span<std::byte> bytes;                      // a read fills them in
    std::uint64_t byte_enables = ~std::uint64_t{0};  // of a write: bit N is for bytes[N]
    bool is_prompt = false;                          // the CPU adds no delay to it
  };

  virtual ~CpuPort() = default;

  // Forgets the access that is under way.
  virtual void enter_reset() {}
  // Throws FinalFinding.
  virtual void leave_reset() = 0;

  // From here on its random choices follow from the plan and the key.
  virtual void restart_stalls(const StallPlan& /*plan*/, std::uint64_t /*key*/) {}

  // Its signals are driven from the next cycle on.
  virtual void begin(const Access& access) = 0;

  // Call it after each cycle, also between accesses. Returns false if nothing happened, and nothing
  // will until the design acts. Throws FinalFinding.
  virtual bool step() = 0;

  [[nodiscard]] virtual bool is_busy() const = 0;
  // With stalls an access may end while its response still waits, for some more cycles.
  [[nodiscard]] virtual bool has_response_waiting() const { return false; }
  // While it is busy: "s_axi_bvalid".
  [[nodiscard]] virtual std::string awaited_signal() const = 0;
  // What stalls did to the latest access: "its data came before its address", or nothing.
  [[nodiscard]] virtual std::string unusual_timing() const { return ""; }
  // Of the latest access: "SLVERR" or "DECERR", or nothing.
  [[nodiscard]] virtual std::string_view error() const = 0;
  // The valid of its response, if that rose in the very cycle that took the request. AXI forbids
  // it, but designs that do so work on boards.
  [[nodiscard]] virtual std::string_view hasty_signal() const { return ""; }
};

// For the end of a finding about an access that has no answer.
inline std::string remark_on_timing(const CpuPort& port) {
  const std::string timing = port.unusual_timing();
  return timing.empty() ? "" : "; " + timing + ", as AXI allows";
}

// Call restart_stalls() on each before the first cycle. `is_line_high` follows the design's
// interrupt.
std::unique_ptr<CpuPort> make_axi_master(const Bus& bus, std::span<std::uint64_t> values, Bins bins,
                                         const bool& is_line_high);
std::unique_ptr<CpuPort> make_apb_master(const Bus& bus, std::span<std::uint64_t> values);

}  // namespace presil::rtl
