// Carries out the faults of --inject.
#pragma once

#include <vector>

#include "models/fpga/platform.h"
#include "sim/board/faults/fault_plan.h"
#include "sim/board/memory/buffer_table.h"
#include "sim/board/processes/caller.h"

namespace presil::fpga {

class Injector {
 public:
  explicit Injector(Caller& caller);

  bool fail_allocation() { return strike(Fault::failed_alloc, ++allocations_).has_value(); }
  bool fail_ioctl() { return strike(Fault::failed_ioctl, ++ioctls_).has_value(); }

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
  std::optional<std::uint64_t> strike(Fault fault, std::uint64_t number);
  void flip_bit(const Operation& operation, Buffer& output);

  struct Late {
    std::uint64_t bit;
    std::uint64_t due_ns;
  };

  Caller& caller_;
  FaultPlan plan_;
  std::uint64_t allocations_ = 0;
  std::uint64_t ioctls_ = 0;
  std::vector<Operation> refused_;
  std::vector<Late> late_;
  std::uint64_t hidden_bits_ = 0;
  std::optional<Fault> silenced_by_;
};

}  // namespace presil::fpga
