// Carries out the faults of --inject.
#pragma once

#include <vector>

#include "models/fpga/platform.h"
#include "sim/board/device/fault_source.h"
#include "sim/board/memory/buffer_table.h"

namespace presil::fpga {

class Injector : public FaultSource {
 public:
  using FaultSource::FaultSource;

  void on_start(const Operation& operation, Platform& platform);
  void on_finish(const Operation& operation, Buffer* output, std::uint64_t now_ns);

  // Does memory refuse the address, for a bus error?
  [[nodiscard]] bool refuses(std::uint64_t address) const;

  // The interrupt register as the program reads it, given what the hardware's held.
  std::uint64_t interrupts(std::uint64_t raised, std::uint64_t now_ns);

  // When the next late interrupt arrives.
  [[nodiscard]] std::optional<std::uint64_t> late_until_ns() const;
  // The fault that took the interrupt of the latest operation, if one did.
  [[nodiscard]] std::optional<Fault> silenced_by() const { return silenced_by_; }

 private:
  void flip_bit(const Operation& operation, Buffer& output);

  struct Late {
    std::uint64_t bit;
    std::uint64_t due_ns;
  };

  std::vector<Operation> refused_;
  std::vector<Late> late_;
  std::uint64_t hidden_bits_ = 0;
  std::optional<Fault> silenced_by_;
};

}  // namespace presil::fpga
