// The engines as models: SIMD arithmetic on whole buffers, and time from the burst recurrence.
#pragma once

#include "models/fpga/core.h"
#include "models/fpga/params.h"

namespace presil::fpga {

class ModelCore : public Core {
 public:
  explicit ModelCore(Params params) : params_(std::move(params)) {}

  std::uint64_t start(const Operation& operation, MemoryPort& memory) override;
  Result finish(const Operation& operation, MemoryPort& memory) override;

  // As finish(), but with the output's extent at `out`. Null stands for a bus error.
  Result finish_into(const Operation& operation, MemoryPort& memory, std::byte* out);

 private:
  Params params_;
  std::uint32_t largest_ = 0;  // fp32; since the scale was last restarted
};

}  // namespace presil::fpga
