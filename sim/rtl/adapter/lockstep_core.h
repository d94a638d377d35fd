// The RTL, with the model run beside it on the same inputs. The program sees the RTL's results, and
// each way in which the two differ is a `mismatch`: in an output, or in any read of a register.
#pragma once

#include "models/fpga/model_core.h"
#include "sim/rtl/adapter/result_registers.h"
#include "sim/rtl/adapter/rtl_core.h"

namespace presil::rtl {

class LockstepCore : public RtlCore {
 public:
  using RtlCore::RtlCore;

 private:
  void check(const OperationRun& run) override;
  void report_interrupts(const fpga::Operation& operation, std::uint64_t value,
                         std::uint64_t expected) override;
  void check_read(std::uint32_t offset, std::uint64_t value) override;
  void on_scale_written() override;
  void on_handed_back() override;
  // Returns the model's scale, unless an earlier difference has made that useless.
  std::optional<std::uint64_t> compare_output(const OperationRun& run);
  void report_read(const RegisterRead& read, std::uint64_t expected);

  fpga::ModelCore model_{{}};
  std::vector<std::byte> expected_;
  bool scale_is_comparable_ = true;
  ResultRegisters results_;
};

}  // namespace presil::rtl
