// Writes what follows from the table of builtins:
//   describe_builtins header FILE   their declarations
//   describe_builtins manual FILE   their reference, in place of the end of that page
#include <fmt/ranges.h>

#include <bit>

#include "models/mlu/isa/builtin.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::mlu {
namespace {

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string concrete(const std::string& type, const Builtin& builtin) {
  if (type == "T") return std::string(name_of(builtin.type));
  const std::string index = fmt::format("int{}_t*", size_of(builtin.type) * 8);
  std::string result = replaced(replaced(type, "unsigned I*", "u" + index), "I*", index);
  result = replaced(result, "T*", fmt::format("{}*", name_of(builtin.type)));
  return replaced(result, "R*", fmt::format("{}*", name_of(builtin.result)));
}

std::string definition(const Builtin& builtin, std::size_t id) {
  const Family& family = *builtin.family;
  const auto mode = static_cast<std::size_t>(builtin.rounding);
  std::vector<std::string> parameters;
  std::string call = fmt::format("presil_mlu_call({}", id);
  for (const Parameter& parameter : parameters_of(family)) {
    parameters.push_back(concrete(parameter.type, builtin) + " " + parameter.name);
    call += parameter.scalar_operand ? fmt::format(", presil_mlu_bits({})", parameter.name)
                                     : fmt::format(", (long){}", parameter.name);
  }
  const std::string body =
      builtin.shape == Shape::scalar
          ? replaced(replaced(family.body, "SELF", builtin.name), "MODE", std::to_string(mode))
          : (family.returns == "float" ? "__builtin_bit_cast(float, " + call + "))" : call + ")");
  return fmt::format("PRESIL_BUILTIN {} {}({}) {{ {}{}; }}\n", concrete(family.returns, builtin),
                     builtin.name, fmt::join(parameters, ", "),
                     family.returns == "void" ? "" : "return ", body);
}

std::string header() {
  std::string text = "// Made from presil's table of builtins. Include bang.h, not this.\n\n";
  constexpr std::size_t variables = sizeof identity_names / sizeof(std::string_view);
  for (const std::string_view name :
       std::bit_cast<std::array<std::string_view, variables>>(identity_names)) {
    text += fmt::format("extern const int {0} __asm__(\"presil.{0}\");\n", name);
  }
  text += "\ntypedef enum {\n";
  for (std::int64_t code = 0; code < direction_base * direction_base; ++code) {
    text += fmt::format("  {}2{} = {},\n", space_names.at(code / direction_base),
                        space_names.at(code % direction_base), code);
  }
  text +=
      fmt::format("}} mluMemcpyDirection_t;\n\ntypedef enum {{ FUSION_{} }} mluFusionOpCode_t;\n\n",
                  fmt::join(fusion_names, ", FUSION_"));
  for (std::size_t id = 0; id < builtins().size(); ++id) text += definition(builtins()[id], id);
  return text;
}

std::string types_of(const Family& family) {
  if (family.types.empty()) return "";
  if (family.signature.find("T*") == std::string::npos &&
      family.signature.find("T ") == std::string::npos)
    return "";
  switch (family.types.size()) {
    case 10:
      return "any";
    case 7:
      return "number";
    case 5:
      return "signed";
    case 4:
      return "integer";
    case 3:
      return "real";
    case 2:
      return fmt::format("{}, {}", name_of(family.types[0]), name_of(family.types[1]));
    default:
      return std::string(name_of(family.types.front()));
  }
}

std::string manual(const std::string& page) {
  constexpr std::string_view marker = "<!-- The rest is made by `./dev build docs-builtins`. -->\n";
  constexpr std::array evidence{"documented", "inferred", "assumed"};
  const std::size_t end = page.find(marker);
  if (end == std::string::npos) throw Error("the page lacks the line {}", marker);
  std::string text = page.substr(0, end + marker.size());
  std::string_view section;
  for (const Family& family : families()) {
    if (family.meaning.empty()) continue;
    if (family.section != section) {
      section = family.section;
      text += fmt::format(
          "\n## {}\n\n| Builtin | Parameters | T | Meaning | From | Basis "
          "|\n|---|---|---|---|---|---|\n",
          section);
    }
    const std::string result =
        family.result.empty() ? "R*" : fmt::format("{}*", name_of(family.result.front()));
    text +=
        fmt::format("| `{}` | `({})` | {} | {} | {} | {} |\n", replaced(family.names, " ", "`, `"),
                    replaced(family.signature, "R*", result), types_of(family), family.meaning,
                    family.since == 0 ? "" : std::to_string(family.since),
                    evidence.at(static_cast<std::size_t>(family.evidence)));
  }
  return text;
}

}  // namespace
}  // namespace presil::mlu

int main(int argc, char** argv) {
  using namespace presil;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 2) {
    fmt::print(stderr, "usage: describe_builtins header|manual FILE\n");
    return 2;
  }
  const std::string& path = arguments[1];
  write_file(path, arguments[0] == "header" ? mlu::header() : mlu::manual(read_file(path)));
}
