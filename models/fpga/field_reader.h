// Reads a command's fields for a decoder. It keeps the first problem that it meets, and reads on
// with harmless values.
#pragma once

#include <optional>

#include "models/fpga/decode.h"

namespace presil::fpga {

class FieldReader {
 public:
  explicit FieldReader(const RegisterValues& values) : values_(values) {}

  std::uint64_t operator[](Place place) const { return values_[place]; }
  std::uint64_t at_most(Place place, std::uint64_t limit);
  std::uint64_t within(Place place, std::uint64_t least, std::uint64_t most);
  void expect(Place place, std::uint64_t value, std::string_view why, std::string fix = "");

  struct Activated {
    Activation activation;
    std::uint16_t slope;
  };
  Activated activation();

  // `address_register` is for the message.
  void check_bus_width(const Operand& operand, std::string_view address_register);

  void reject(Place place, std::string_view wanted, std::string fix = "");
  void fail(Finding finding);

  [[nodiscard]] bool has_failed() const { return problem_.has_value(); }
  // The first problem as a final finding, or else the operation.
  Decoded result(Operation&& operation);

 private:
  const RegisterValues& values_;
  std::optional<Finding> problem_;
};

}  // namespace presil::fpga
