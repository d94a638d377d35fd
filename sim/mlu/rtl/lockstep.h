// Runs the model on a builtin before the RTL does, and then says where the two differ.
#pragma once

#include <string>
#include <vector>

#include "models/mlu/core/machine.h"
#include "sim/mlu/rtl/encoding.h"

namespace presil::rtl {

class Lockstep {
 public:
  struct Difference {
    std::int64_t offset;  // of the first element that differs, in bytes
    std::string where;    // "3 of 64 elements differ; the first is element 40, in lane 8"
    std::string values;   // lines of its inputs and its two results
  };

  // Changes no operand.
  void predict(const mlu::Machine::Bound& bound, const mlu::Arguments& call,
               const Encoded& encoded);

  // With the same arguments, once the RTL has written the destination.
  [[nodiscard]] std::optional<Difference> compare(const mlu::Builtin& builtin,
                                                  const mlu::Arguments& call,
                                                  const Encoded& encoded) const;

 private:
  [[nodiscard]] std::vector<std::uint32_t> inputs_of(const mlu::Builtin& builtin,
                                                     const mlu::Arguments& call,
                                                     std::int64_t index) const;

  std::vector<std::byte> expected_;
  std::array<std::vector<std::byte>, 2> saved_;  // sources that the result replaces
  std::array<const std::byte*, 2> sources_{};
};

}  // namespace presil::rtl
