// A Verilated design behind the register block. It gets the driver's writes, in order, and runs a
// whole operation when that starts; what it wrote reaches memory when its cycles have passed.
#pragma once

#include <deque>

#include "models/fpga/core.h"
#include "sim/rtl/adapter/harness.h"

namespace presil::rtl {

class RtlCore : public fpga::Core {
 public:
  RtlCore(const Plugin& plugin, const StallPlan& plan, std::uint64_t period_ps)
      : harness_(plugin, plan, period_ps) {}

  void write(const fpga::RegisterWrite& access, bool is_command) override;
  std::optional<std::uint64_t> read(std::uint32_t offset) override;
  std::uint64_t start(const fpga::Operation& operation, fpga::MemoryPort& memory) override;
  fpga::Result finish(const fpga::Operation& operation, fpga::MemoryPort& memory) override;

  Harness& harness() { return harness_; }

 protected:
  // Called when the design has run an operation to its end, with memory still as it was before.
  virtual void check(const fpga::Operation& operation, fpga::MemoryPort& memory,
                     const fpga::Result& result);

  // Reports the first burst read from a page that holds no operand.
  void report_stray_read(const fpga::Operation& operation);
  // Reports the first byte written outside the output's rows.
  void report_stray(Kind kind, const fpga::Operation& operation, const WriteLog::Audit& audit);
  void report(Kind kind, std::string rule, const fpga::Operation& operation,
              const std::string& message);

 private:
  struct Pending {
    fpga::RegisterWrite access;
    bool is_command;
  };

  template <typename Action>
  void guarded(const fpga::Operation* operation, Action action);
  void send_up_to_command();

  Harness harness_;
  std::deque<Pending> pending_;
  int unfinished_ = 0;  // operations whose command has been written
  fpga::Result result_;
};

}  // namespace presil::rtl
