// Random instructions for a vector unit, and the flat NRAM that they work on. Goldens of random
// tests depend on every draw, and on its order.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "models/mlu/core/machine.h"
#include "sim/mlu/random/values.h"
#include "sim/mlu/rtl/encoding.h"
#include "sim/mlu/rtl/harness.h"

namespace presil::rtl {

struct Call {
  const mlu::Builtin* builtin;
  mlu::Arguments arguments;
  Encoded encoded;  // with its addresses
};

// Its operation with its types: "add half".
std::string kind_of(const mlu::Builtin& builtin);
std::string describe(const Call& call);

class RandomCalls {
 public:
  enum class Builtins { of_this_chip, of_any_chip };

  RandomCalls(mlu::Chip given_chip, Builtins which);

  // One overload for each thing that the unit can be asked to do.
  [[nodiscard]] const std::vector<const mlu::Builtin*>& builtins() const { return builtins_; }

  // Later calls keep within so many bytes, at a random place. At first they have all of NRAM.
  void keep_within(Random& random, std::uint64_t bytes);
  // Of up to `most` elements, at any alignment. Operands often are, or overlap, each other.
  Call random_call(Random& random, std::int64_t most, const mlu::Builtin* builtin = nullptr);
  static void fill_sources(Random& random, const Call& call);

  // Nothing if the unit cannot take the call, or an operand lies outside the bytes in use.
  std::optional<Call> encoded(const mlu::Builtin& builtin, const mlu::Arguments& arguments);
  [[nodiscard]] Window window_of(const Extent& extent) const;
  Window all_of_nram();
  [[nodiscard]] mlu::Machine::Bound bound(const Call& call) const;
  [[nodiscard]] std::uint64_t model_cycles(const Call& call) const;

  const mlu::Chip chip;
  std::vector<std::byte> nram;

 private:
  const mlu::Builtin& random_builtin(Random& random) const;
  mlu::Arguments random_arguments(Random& random, const mlu::Builtin& builtin,
                                  std::int64_t most) const;

  std::vector<const mlu::Builtin*> builtins_;
  std::map<std::string, std::vector<const mlu::Builtin*>> kinds_;
  Extent in_use_;
};

}  // namespace presil::rtl
