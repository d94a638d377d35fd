#include "traces/waves/header.h"

#include <fmt/format.h>

#include <array>

#include "util/os/wildcards.h"

namespace presil::waves {

Signal Header::add(std::string_view path, std::uint32_t bits) {
  return declare(path, {Type::bits, bits});
}

Signal Header::add(std::string_view path, Type type) {
  return declare(path, {type, type == Type::real || type == Type::text ? 0U : 1U});
}

Signal Header::declare(std::string_view path, Shape shape) {
  std::uint32_t scope = 0;
  for (std::size_t dot = 0; (dot = path.find('.')) != std::string_view::npos;) {
    const std::string_view name = path.substr(0, dot);
    path.remove_prefix(dot + 1);
    auto child = static_cast<std::uint32_t>(scopes.size() - 1);
    while (child > scope && (scopes[child].parent != scope || scopes[child].name != name)) --child;
    if (child == scope) {
      child = scopes.size();
      scopes.push_back({std::string(name), scope});
    }
    scope = child;
  }
  const auto signal = static_cast<Signal>(shapes.size());
  shapes.push_back(shape);
  variables.push_back({scope, std::string(path), std::nullopt, signal});
  if (shape.bits > 1) variables.back().range = {static_cast<std::int32_t>(shape.bits - 1), 0};
  return signal;
}

std::string Header::scope_path(std::uint32_t scope) const {
  if (scope == 0) return "";
  const Scope& entry = scopes[scope];
  return entry.parent == 0 ? entry.name : scope_path(entry.parent) + "." + entry.name;
}

std::string Header::path(const Variable& variable) const {
  return variable.scope == 0 ? variable.name : scope_path(variable.scope) + "." + variable.name;
}

std::string range_text(const Variable& variable) {
  if (!variable.range) return "";
  const auto [left, right] = *variable.range;
  return left == right ? fmt::format("[{}]", left) : fmt::format("[{}:{}]", left, right);
}

std::string time_text(__int128 femtoseconds) {
  if (femtoseconds == 0) return "0 ns";
  if (femtoseconds < 0) return "-" + time_text(-femtoseconds);
  constexpr std::array units{"fs", "ps", "ns", "us", "ms", "s"};
  std::size_t unit = 0;
  __int128 whole = femtoseconds;
  int thousandths = 0;
  for (; thousandths == 0 && whole >= 1000 && unit + 1 < units.size(); ++unit) {
    thousandths = static_cast<int>(whole % 1000);
    whole /= 1000;
  }
  std::string fraction = fmt::format(".{:03}", thousandths);
  fraction.erase(thousandths == 0 ? 0 : fraction.find_last_not_of('0') + 1);
  return fmt::format("{}{} {}", whole, fraction, units[unit]);
}

bool selects(std::string_view pattern, std::string_view path) {
  return selects_path(pattern, path, '.');
}

}  // namespace presil::waves
