#include "sim/mlu/compiler/user_macros.h"

#include <fmt/core.h>

#include <set>

namespace presil::cc {
namespace {

// Such as _GNU_SOURCE.
bool is_for_headers(const std::string& name) {
  return name.empty() || name.starts_with('_') || name == "NDEBUG";
}

}  // namespace

std::string hide_user_macros(const Words& flags) {
  std::set<std::string> names;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (!flags[i].starts_with("-D")) continue;
    const std::string definition = flags[i] == "-D" ? flags.at(i + 1) : flags[i].substr(2);
    names.insert(definition.substr(0, definition.find_first_of("=( ")));
  }
  std::erase_if(names, is_for_headers);
  if (names.empty()) return "";

  std::string hide;
  std::string restore = "#define PRESIL_RESTORE_USER_MACROS";
  for (const std::string& name : names) {
    hide += fmt::format("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
    restore += fmt::format(R"text( _Pragma("pop_macro(\"{}\")"))text", name);
  }
  return hide + restore + "\n";
}

}  // namespace presil::cc
