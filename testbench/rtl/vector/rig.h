// A vector unit with a flat NRAM, and random calls for it. The model is the reference.
#pragma once

#include <string>
#include <vector>

#include "sim/mlu/random/random_calls.h"
#include "sim/mlu/rtl/lockstep.h"

namespace presil::rtl::test {

class Rig : public RandomCalls {
 public:
  // `name` is mlu200 or mlu300. PRESIL_RTL_DESIGNS names a folder to take the design from, and
  // PRESIL_RTL_COVERAGE one for its counts.
  Rig(const std::string& name, const StallPlan& plan, std::size_t nram_bytes = 16 << 10);

  // With its operands apart, each in a third of NRAM.
  Call plain_call(const mlu::Builtin& builtin, mlu::Arguments arguments);

  // Runs one call beside the model. Returns what went wrong, or nothing.
  std::string check(const Call& call);
  // With the queue kept full. Returns the cycles.
  std::uint64_t stream(const std::vector<Call>& calls);

  VectorHarness harness;
  std::uint64_t cycles = 0;  // of all checks

 private:
  Lockstep lockstep_;
};

}  // namespace presil::rtl::test
