#include "sim/rtl/build/rewrites.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <sstream>

namespace presil::rtl {

std::string seeded_by_name(const std::string& code) {
  constexpr std::string_view member = "vlSelf->";
  constexpr std::size_t outermost = 4;  // the indent of a function's own statements
  std::string seeded;
  std::size_t statement = 0;  // where the latest of those begins: for an array, its loop
  std::istringstream lines(code);
  for (std::string line; std::getline(lines, line); (seeded += line) += '\n') {
    if (line.find_first_not_of(' ') == outermost) statement = seeded.size();
    if (line.find("VL_RAND_RESET_") == std::string::npos) continue;
    const std::size_t at = line.find(member);
    const bool draws_for_it =
        line.find("VL_RAND_RESET_W(") < at ||
        (at == line.find_first_not_of(' ') && line.find(" = VL_RAND_RESET_") == line.find(' ', at));
    if (at == std::string::npos || !draws_for_it) continue;
    const std::size_t name = at + member.size();
    seeded.insert(statement,
                  fmt::format("    presil_rtl_seed_for(\"{}\");\n",
                              line.substr(name, line.find_first_of(" [)", name) - name)));
  }
  return seeded;
}

}  // namespace presil::rtl
