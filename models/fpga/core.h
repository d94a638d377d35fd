// What carries out the engines' operations: the models, RTL, or both in lockstep.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "models/base/finding.h"
#include "models/fpga/device_memory.h"
#include "models/fpga/operation.h"

namespace presil::fpga {

class ClockedCore;

// Memory as an engine sees it through the bus.
class MemoryPort : public DeviceMemory {
 public:
  virtual std::uint32_t latency_cycles() = 0;

  // The operand's first byte, or null unless all of it lies in memory.
  std::byte* map(const Operand& operand) {
    const std::span<std::byte> found = resolve(operand.address);
    return found.size() >= operand.extent() ? found.data() : nullptr;
  }
};

// What the register block shows once an operation has ended.
struct Result {
  std::uint64_t interrupt = 0;
  std::uint64_t scale = 0;
  bool bus_error = false;
  std::optional<std::uint64_t> cycles = {};  // of a clocked core
  // Of RTL, in a run that asks for digests.
  std::uint64_t pins = 0;  // a digest of its pins in each cycle
};

// Takes a finding, and the number of the operation at fault, or 0 for the access in progress.
using FindingSink = std::function<void(Finding finding, std::uint64_t operation)>;

// Operations come one at a time, in the order of their commands: start(), then finish().
class Core {
 public:
  virtual ~Core() = default;

  // Each write that the register block accepts, in the driver's order. An operation whose command
  // has been written may still be waiting for the bus.
  virtual void write(const RegisterWrite& /*access*/, bool /*is_command*/) {}

  // The core's own answer to a read, if it has one: the whole register at that offset. `lanes` has
  // the bits that the read covers.
  virtual std::optional<std::uint64_t> read(std::uint32_t /*offset*/, std::uint64_t /*lanes*/) {
    return std::nullopt;
  }

  // Returns the cycles that the operation takes, and changes nothing in memory. A clocked core
  // returns 0, and gives its cycles in the result.
  virtual std::uint64_t start(const Operation& operation, MemoryPort& memory) = 0;

  // Called when they have passed. Puts the output in memory.
  virtual Result finish(const Operation& operation, MemoryPort& memory) = 0;

  // Null unless it has to be clocked as time passes.
  virtual ClockedCore* clocked() { return nullptr; }

  // Its owner calls this first.
  virtual void report_to(FindingSink sink) { sink_ = std::move(sink); }

 protected:
  // A final one may also be thrown, as FinalFinding. After it the core need give no more answers.
  void send_finding(Finding finding, std::uint64_t operation) const {
    sink_(std::move(finding), operation);
  }

 private:
  FindingSink sink_;
};

}  // namespace presil::fpga
