// Expands the table's families into overloads.
#include "models/mlu/isa/builtin.h"

#include <algorithm>
#include <map>

namespace presil::mlu {
namespace {

using Field = Arguments::Word Arguments::*;

std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    parts.push_back(text.substr(0, end));
    text.remove_prefix(std::min(end + separator.size(), text.size()));
  }
  return parts;
}

Field field_named(std::string_view name) {
  using A = Arguments;
  static const std::map<std::string_view, Field> fields{
      {"dst", &A::dst},
      {"old", &A::dst},
      {"a", &A::a},
      {"src", &A::a},
      {"target", &A::a},
      {"b", &A::b},
      {"value", &A::b},
      {"mask", &A::b},
      {"index", &A::b},
      {"table", &A::b},
      {"offsets", &A::b},
      {"counts", &A::b},
      {"indices", &A::a},
      {"bits", &A::c},
      {"table_size", &A::m},
      {"count", &A::height},
      {"stride", &A::dst_stride},
      {"index_offset", &A::dst_stride},
      {"position1", &A::code},
      {"top", &A::kh},
      {"bottom", &A::stride_h},
      {"left", &A::kw},
      {"right", &A::stride_w},
      {"io", &A::channels},
      {"move", &A::height},
      {"compute", &A::width},
      {"then_io", &A::kh},
      {"then_move", &A::kw},
      {"then_compute", &A::stride_w},
      {"c", &A::c},
      {"filter", &A::b},
      {"bias", &A::c},
      {"factor", &A::c},
      {"addend", &A::m},
      {"partial", &A::c},
      {"n", &A::n},
      {"bytes", &A::n},
      {"m", &A::m},
      {"position", &A::position},
      {"code", &A::code},
      {"direction", &A::direction},
      {"cluster", &A::cluster},
      {"dst_stride", &A::dst_stride},
      {"dst_segnum", &A::dst_segnum},
      {"dst_stride1", &A::dst_stride1},
      {"dst_segnum1", &A::dst_segnum1},
      {"src_stride", &A::src_stride},
      {"segnum", &A::segnum},
      {"src_segnum", &A::segnum},
      {"src_stride1", &A::src_stride1},
      {"src_segnum1", &A::src_segnum1},
      {"channels", &A::channels},
      {"height", &A::height},
      {"width", &A::width},
      {"kh", &A::kh},
      {"kw", &A::kw},
      {"stride_w", &A::stride_w},
      {"stride_h", &A::stride_h},
      {"scratch", &A::unused},
      {"scratch1", &A::unused},
      {"expected", &A::b},
      {"part", &A::dst},
      {"name", &A::a},
      {"id", &A::unused},
      {"id1", &A::unused},
  };
  return fields.at(name);
}

// All that the overloads of a family have in common.
Builtin prototype_of(const Family& family, std::vector<Field>& fields) {
  Builtin builtin{.family = &family, .shape = family.shape, .op = family.op};
  for (const Parameter& parameter : parameters_of(family)) {
    fields.push_back(parameter.field);
    const Operand form = parameter.scalar_operand ? Operand::scalar : Operand::vector;
    if (parameter.field == &Arguments::b) builtin.b = form;
    if (parameter.field == &Arguments::c) builtin.c = form;
    builtin.has_dst |= parameter.field == &Arguments::dst;
    builtin.cyclic |= parameter.name == "m";
    builtin.bit_mask |= parameter.name == "bits";
    builtin.three_d |= parameter.field == &Arguments::dst_segnum;
  }
  builtin.is_async = family.names.find("_async") != std::string::npos;
  builtin.fields = fields;
  return builtin;
}

// MLU200 computes on float and half only, and cannot round to even.
int first_arch(const Builtin& builtin) {
  if (builtin.type == Type::bf16 || builtin.result == Type::bf16) return 500;
  const bool integer_arithmetic =
      builtin.shape == Shape::map && !is_real(builtin.type) &&
      (builtin.op <= Op::mul || builtin.op == Op::square || builtin.op == Op::neg);
  const bool to_even = builtin.shape == Shape::map && builtin.rounding == Rounding::rn;
  return std::max(builtin.family->since, integer_arithmetic || to_even ? 300 : 0);
}

struct Expansion {
  std::vector<std::vector<Field>> fields{families().size()};
  std::vector<Builtin> overloads;

  Expansion() {
    auto family_fields = fields.begin();
    for (const Family& family : families()) {
      if (family.types.empty()) continue;
      Builtin builtin = prototype_of(family, *family_fields++);
      for (const Type type : family.types) {
        builtin.type = type;
        builtin.result = family.result.empty() ? type : family.result.front();
        for (const std::string_view name : split(family.names, " ")) add(builtin, name);
      }
    }
  }

  void add(Builtin builtin, std::string_view name) {
    if (!name.ends_with("_R")) {
      builtin.name = name;
      if (const std::size_t at = name.find("_T"); at != std::string_view::npos) {
        builtin.name.replace(at + 1, 1, suffix_of(builtin.type));
      }
      builtin.rounding =
          builtin.op == Op::convert && !is_real(builtin.result) ? Rounding::tz : Rounding::native;
      if (name.ends_with("_dn")) builtin.rounding = Rounding::dn;
      builtin.since = first_arch(builtin);
      return overloads.push_back(builtin);
    }
    name.remove_suffix(1);
    using enum Rounding;
    for (const auto& [suffix, rounding] : {std::pair{"tz", tz},
                                           {"oz", oz},
                                           {"up", up},
                                           {"dn", dn},
                                           {"rd", rd},
                                           {"rm", rd},
                                           {"rn", rn}}) {
      builtin.name = std::string(name).append(suffix);
      builtin.rounding = rounding;
      builtin.since = first_arch(builtin);
      overloads.push_back(builtin);
    }
  }
};

}  // namespace

std::string_view name_of(Type type) {
  constexpr std::array<std::string_view, 12> names{"float",    "half",    "bfloat16_t", "int32_t",
                                                   "uint32_t", "int16_t", "uint16_t",   "int8_t",
                                                   "uint8_t",  "char",    "int64_t",    "uint64_t"};
  return names.at(static_cast<std::size_t>(type));
}

std::string_view suffix_of(Type type) {
  constexpr std::array<std::string_view, 12> suffixes{"f32", "f16", "bf16", "s32", "u32", "s16",
                                                      "u16", "s8",  "u8",   "s8",  "s64", "u64"};
  return suffixes.at(static_cast<std::size_t>(type));
}

std::vector<Parameter> parameters_of(const Family& family) {
  std::vector<Parameter> parameters;
  for (const std::string_view declaration : split(family.signature, ", ")) {
    const std::size_t space = declaration.rfind(' ');
    const std::string_view type = declaration.substr(0, space);
    const std::string_view name = declaration.substr(space + 1);
    const Field field = family.shape == Shape::scalar ? nullptr : field_named(name);
    parameters.push_back({std::string(type), std::string(name), field, type == "T"});
  }
  return parameters;
}

const std::vector<Builtin>& builtins() {
  // Never destroyed: a program may launch a kernel from a static destructor.
  static const Expansion* const expansion = new Expansion;
  return expansion->overloads;
}

std::uint64_t abi_fingerprint() {
  static const std::uint64_t fingerprint = [] {
    std::string text = std::to_string(abi_revision);
    for (const Family& family : families()) {
      text.append(family.names).append(family.signature);
      for (const Type type : family.types) text.append(name_of(type));
    }
    return std::hash<std::string>{}(text);
  }();
  return fingerprint;
}

}  // namespace presil::mlu
