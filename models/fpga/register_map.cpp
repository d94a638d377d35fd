#include "models/fpga/register_map.h"

#include <fmt/core.h>

#include "models/fpga/math/function.h"

namespace presil::fpga {
namespace {

constexpr auto by_offset(Interface interface) {
  std::array<const Register*, register_page_bytes / register_bytes> table{};
  for (const Register& entry : registers) {
    if (entry.is_on(interface)) table[entry.offset / register_bytes] = &entry;
  }
  return table;
}

constexpr auto on_fp16_boards = by_offset(Interface::v2);
constexpr auto on_int8_board = by_offset(Interface::v2_int8);

std::string describe_field(const Register& in, const Field& field, std::uint64_t value) {
  if (in.offset == offset_of("CONVERT_CMD") && value <= std::uint64_t(Mode::int8_to_fp16)) {
    return std::string(modes[value].name);
  }
  if (field.name == "type" && value < activation_names.size()) {
    return std::string(activation_names[value]);
  }
  if (field.name.ends_with("address") || field.name == "x" || field.name == "y") {
    return fmt::format("{:#x}", value);
  }
  const auto as = [&](Type type) {
    return fmt::format("{:g}", element_of(type, static_cast<std::uint32_t>(value)).value());
  };
  if (field.name.starts_with("scale") || field.name == "quantizer") return as(Type::fp32);
  if (field.name == "reciprocal") return as(Type::fp16);
  if (field.name.starts_with("const") || field.name == "slope") {
    return as(in.boards == Boards::int8 ? Type::int8 : Type::fp16);
  }
  return std::to_string(value);
}

}  // namespace

const Register* find_register(Interface interface, std::uint32_t offset) {
  if (offset >= register_page_bytes) return nullptr;
  return (interface == Interface::v2_int8 ? on_int8_board
                                          : on_fp16_boards)[offset / register_bytes];
}

const Unmodelled* find_unmodelled(std::uint32_t offset) {
  for (const Unmodelled& part : unmodelled) {
    if (offset >= part.first && offset < part.last + register_bytes) return &part;
  }
  return nullptr;
}

std::string describe_register(Interface interface, std::uint32_t offset, std::uint64_t value) {
  const Register* found = find_register(interface, offset);
  if (found == nullptr) {
    const Unmodelled* part = find_unmodelled(offset);
    return fmt::format("{:#05x} ({}) = {:#x}", offset, part ? part->name : "no register", value);
  }
  const std::uint64_t in_register = value << (8 * (offset % register_bytes));
  std::string fields;
  for (const Field& field : found->fields) {
    if (field.name.empty()) continue;
    fields += fmt::format("{}{}={}", fields.empty() ? "" : ", ", field.name,
                          describe_field(*found, field, field.of(in_register)));
  }
  return fmt::format("{} ({:#05x}) = {:#x} {{{}}}", found->name, offset, value, fields);
}

}  // namespace presil::fpga
