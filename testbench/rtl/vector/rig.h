// A vector unit with a flat NRAM, and random calls for it. The model is the reference.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "sim/mlu/rtl/harness.h"
#include "sim/mlu/rtl/lockstep.h"

namespace presil::rtl::test {

using Random = std::mt19937_64;

struct Call {
  const mlu::Builtin* builtin;
  mlu::Arguments arguments;
  Encoded encoded;  // with its addresses
};

// Bits that favour zeros, subnormals, ties, overflow, infinities, NaN and near neighbours.
void fill_random(Random& random, mlu::Type type, std::byte* to, std::int64_t count);

class Rig {
 public:
  // `name` is mlu200 or mlu300. PRESIL_RTL_DESIGNS names a folder to take the design from, and
  // PRESIL_RTL_COVERAGE one for its counts.
  Rig(const std::string& name, const StallPlan& plan, std::size_t nram_bytes = 16 << 10);

  // One overload for each thing that the unit can be asked to do.
  [[nodiscard]] const std::vector<const mlu::Builtin*>& builtins() const { return builtins_; }

  // Of up to `most` elements, at any alignment. Operands often are, or overlap, each other.
  Call random_call(Random& random, std::int64_t most, const mlu::Builtin* builtin = nullptr);
  // With its operands apart, each in a third of NRAM.
  Call plain_call(const mlu::Builtin& builtin, mlu::Arguments arguments);
  void fill_sources(Random& random, const Call& call);

  // Runs one call beside the model. Returns what went wrong, or nothing.
  std::string check(const Call& call);
  // With the queue kept full. Returns the cycles.
  std::uint64_t stream(const std::vector<Call>& calls);
  [[nodiscard]] std::uint64_t model_cycles(const Call& call) const;

  const mlu::Chip chip;
  VectorHarness harness;
  std::vector<std::byte> nram;
  std::uint64_t cycles = 0;  // of all checks

 private:
  std::optional<Call> encoded(const mlu::Builtin& builtin, const mlu::Arguments& arguments);

  std::vector<const mlu::Builtin*> builtins_;
  std::int64_t bytes_;
  Lockstep lockstep_;
};

std::string describe(const Call& call);

}  // namespace presil::rtl::test
