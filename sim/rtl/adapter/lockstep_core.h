// The RTL, with the model run beside it on the same inputs. The program sees the RTL's results, and
// each way in which the two differ is a `mismatch`.
#pragma once

#include "models/fpga/model_core.h"
#include "sim/rtl/adapter/rtl_core.h"

namespace presil::rtl {

class LockstepCore : public RtlCore {
 public:
  using RtlCore::RtlCore;

 private:
  void check(const OperationRun& run) override;
  void report_interrupts(const fpga::Operation& operation, std::uint64_t value,
                         std::uint64_t expected) override;
  bool compare_data(const OperationRun& run);

  fpga::ModelCore model_{{}};
  std::vector<std::byte> expected_;
  bool scale_is_comparable_ = true;
};

}  // namespace presil::rtl
