// Runs the model on a builtin before the RTL does, and then says where the two differ.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "models/mlu/core/machine.h"
#include "sim/mlu/rtl/encoding.h"

namespace presil::rtl {

// For a builtin that the unit has. Changes `call`.
void run_on_model(const mlu::Machine::Bound& bound, mlu::Arguments& call);

class Lockstep {
 public:
  // Says when the RTL wrote the destination's byte at that offset: "written in cycle 8 (25 ns)".
  using WhenWritten = std::function<std::string(std::size_t offset)>;

  // Changes no operand.
  void predict(const mlu::Machine::Bound& bound, const mlu::Arguments& call,
               const Encoded& encoded);

  // With the same arguments, once the RTL has written the destination. Returns a finding's
  // message if the two differ.
  [[nodiscard]] std::optional<std::string> compare(const mlu::Builtin& builtin,
                                                   const mlu::Arguments& call,
                                                   const Encoded& encoded,
                                                   const WhenWritten& when_written) const;

 private:
  [[nodiscard]] std::vector<std::uint32_t> inputs_of(const mlu::Builtin& builtin,
                                                     const mlu::Arguments& call,
                                                     std::int64_t index) const;

  std::vector<std::byte> expected_;
  std::array<std::vector<std::byte>, 2> saved_;  // sources that the result replaces
  std::array<const std::byte*, 2> sources_{};
};

}  // namespace presil::rtl
