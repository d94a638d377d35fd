#include "sim/rtl/waves/layout.h"

#include <algorithm>
#include <set>

#include "sim/rtl/ports/names.h"
#include "util/os/error.h"
#include "util/os/spelling.h"

namespace presil::rtl {
namespace {

using waves::Header;
using waves::Variable;

// It holds a second name for each port. Verilator 5.006 calls it top, and 5.052 $rootio.
std::uint32_t wrapper_in(const Header& header) {
  for (const char* name : {"$rootio", "top"}) {
    for (std::uint32_t i = 1; i < header.scopes.size(); ++i) {
      if (header.scopes[i].parent == 0 && header.scopes[i].name == name) return i;
    }
  }
  return 0;
}

[[noreturn]] void no_such_scope(const Layout& layout, const std::string& pattern) {
  const bool from_top = pattern.starts_with(layout.top);
  const auto depth = std::ranges::count(pattern, '.');
  std::vector<std::string> names;
  for (std::uint32_t i = 1; i < layout.header.scopes.size(); ++i) {
    std::string path = layout.header.scope_path(i);
    if (!path.starts_with(layout.top + ".")) continue;
    if (!from_top) path.erase(0, layout.top.size() + 1);
    if (std::ranges::count(path, '.') == depth) names.push_back(path);
  }
  throw Error("--waves-scope: {} has no scope or signal '{}'{}", layout.top, pattern,
              names.empty() ? "" : "; " + suggest(pattern, names));
}

}  // namespace

Layout lay_out(const Header& traced, const std::vector<std::string>& scopes) {
  Layout layout{.header = {.tick_fs = traced.tick_fs, .scopes = traced.scopes},
                .signals = std::vector(traced.shapes.size(), Layout::left_out)};
  Header& header = layout.header;
  const std::uint32_t wrapper = wrapper_in(traced);
  for (waves::Scope& scope : header.scopes)
    scope.parent = scope.parent == wrapper ? 0 : scope.parent;
  std::set<std::string> ports;
  for (const Variable& variable : traced.variables) {
    if (variable.scope == wrapper) ports.insert(variable.name);
  }
  // The top module is the outermost scope that has the wrapper's ports too.
  std::set<std::string> clocks;
  for (const Variable& variable : traced.variables) {
    const waves::Scope& scope = header.scopes[variable.scope];
    const bool is_outermost =
        scope.parent == 0 && variable.scope != wrapper && scope.name != "presil";
    if (!is_outermost || !ports.contains(variable.name)) continue;
    layout.top = scope.name;
    if (names_a_clock(variable.name)) clocks.insert(scope.name + "." + variable.name);
  }
  std::vector<bool> used(scopes.size());
  const auto is_selected = [&](const std::string& path) {
    bool selected = false;
    for (std::size_t i = 0; i < scopes.size(); ++i) {
      if (waves::selects(scopes[i], path) || waves::selects(layout.top + "." + scopes[i], path)) {
        selected = used[i] = true;
      }
    }
    return selected;
  };
  for (Variable variable : traced.variables) {
    // A top module that turns its own tracing off leaves only the wrapper's names for its ports.
    if (variable.scope == wrapper && !layout.top.empty()) continue;
    const std::string path = header.path(variable);
    bool wanted = scopes.empty() || path.starts_with("presil.") || clocks.contains(path);
    wanted |= is_selected(path);
    if (!wanted) continue;
    std::uint32_t outermost = 0;
    for (auto at = variable.scope; at != 0; at = header.scopes[at].parent) {
      if (is_selected(header.scope_path(at))) outermost = at;
    }
    layout.scopes.emplace(header.scope_path(outermost != 0 ? outermost : variable.scope),
                          outermost != 0);
    waves::Signal& signal = layout.signals[variable.signal];
    if (signal == Layout::left_out) {
      signal = header.shapes.size();
      header.shapes.push_back(traced.shapes[variable.signal]);
    }
    variable.signal = signal;
    header.variables.push_back(std::move(variable));
  }
  for (std::size_t i = 0; i < scopes.size(); ++i) {
    if (!used[i] && !waves::selects("presil", scopes[i])) no_such_scope(layout, scopes[i]);
  }
  return layout;
}

std::vector<waves::Group> groups_for(const Layout& layout, std::vector<waves::Group> ports,
                                     const std::vector<std::string>& scopes) {
  const std::string top = layout.top + ".";
  for (waves::Group& group : ports) {
    for (std::string& pattern : group.patterns) pattern.insert(0, top);
  }
  ports.insert(ports.begin(), {.name = "presil", .patterns = {"presil"}, .decimal = true});
  for (const std::string& scope : scopes) ports.push_back({scope, {scope, top + scope}});
  return ports;
}

}  // namespace presil::rtl
