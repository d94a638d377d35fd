#include "models/fpga/field_reader.h"

#include <fmt/core.h>

namespace presil::fpga {

void FieldReader::fail(Finding finding) {
  if (problem_) return;
  problem_ = std::move(finding);
  problem_->final = true;
}

void FieldReader::reject(Place place, std::string_view wanted, std::string fix) {
  const std::string name = fmt::format("{}.{}", place.in->name, place.field.name);
  if (fix.empty() && values_[place] == 0) {
    fix = "write every register of the engine before its command";
  }
  fail({.kind = Kind::bad_register,
        .rule = name,
        .message = fmt::format(
            "a command was written while {} ({:#05x}, bits {}:{}) is {}, but it must be {}", name,
            place.in->offset, place.field.high, place.field.low, values_[place], wanted),
        .fix = std::move(fix)});
}

void FieldReader::expect(Place place, std::uint64_t value, std::string_view why, std::string fix) {
  if (values_[place] == value) return;
  if (!place.field.can_hold(value)) {
    fix = "the field is too narrow for that, so the engine cannot take this shape";
  }
  reject(place, fmt::format("{} ({})", value, why), std::move(fix));
}

std::uint64_t FieldReader::at_most(Place place, std::uint64_t limit) {
  if (values_[place] <= limit) return values_[place];
  reject(place, fmt::format("at most {}", limit));
  return 0;
}

std::uint64_t FieldReader::within(Place place, std::uint64_t least, std::uint64_t most) {
  if (values_[place] >= least && values_[place] <= most) return values_[place];
  reject(place, fmt::format("from {} to {}", least, most));
  return least;
}

FieldReader::Activated FieldReader::activation() {
  if (values_["ACTIVATION.type"] == 0xFFFF'FFFF) {
    reject("ACTIVATION.type", "at most 4",
           "a negative slope was sign-extended over the type; mask the slope to 16 bits");
  }
  return {Activation(at_most("ACTIVATION.type", activation_names.size() - 1)),
          static_cast<std::uint16_t>(values_["ACTIVATION.slope"])};
}

void FieldReader::check_bus_width(const Operand& operand, std::string_view address_register) {
  if (operand.address >= bus_limit) {
    fail({.kind = Kind::bad_address,
          .rule = "bus width",
          .message = fmt::format("the {} address {:#x} in {} does not fit the bus's 32 bits",
                                 operand.name, operand.address, address_register),
          .fix = "give the device a physical address, not a pointer"});
  } else if (operand.extent() > bus_limit - operand.address) {
    fail({.kind = Kind::out_of_bounds,
          .rule = "bus width",
          .message =
              fmt::format("the {} of {} bytes at {:#x} runs past the end of the bus's 32 bits",
                          operand.name, operand.extent(), operand.address),
          .fix = "check the length and the shape"});
  }
}

Decoded FieldReader::result(Operation&& operation) {
  if (problem_) return std::move(*problem_);
  return std::move(operation);
}

}  // namespace presil::fpga
