#include "sim/mlu/compiler/unused_builtins.h"

#include <algorithm>
#include <cctype>
#include <set>
#include <string_view>
#include <vector>

namespace presil::cc {
namespace {

using Names = std::set<std::string_view>;

bool is_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// The words that start with two underscores.
void collect(std::string_view text, Names& names) {
  for (std::size_t at = 0; (at = text.find("__", at)) != std::string_view::npos;) {
    const std::size_t begin = at;
    while (at < text.size() && is_word(text[at])) ++at;
    if (begin == 0 || !is_word(text[begin - 1])) names.insert(text.substr(begin, at - begin));
  }
}

bool has_start_of(const Names& names, std::string_view name) {
  while (name.size() >= 2 && !names.contains(name)) name.remove_suffix(1);
  return name.size() >= 2;
}

std::string_view name_in(std::string_view definition) {
  const std::size_t begin = definition.find("__");
  return definition.substr(begin, definition.find('(') - begin);
}

}  // namespace

std::string without_unused_builtins(std::string source, const std::string& command_line) {
  Names used;
  Names known{"__bang_printf"};
  std::vector<std::string_view> definitions;
  collect(command_line, used);
  std::string_view file;
  for (std::string_view rest = source; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
    if (line.size() > 2 && line.starts_with("# ") && std::isdigit(line[2]) != 0) {
      file = line;
    } else if (line.starts_with("PRESIL_BUILTIN ") &&
               file.find("/bang_builtins.h\"") != std::string_view::npos) {
      definitions.push_back(line);
      known.insert(name_in(line));
    } else if (file.find(" \"/usr/include/") == std::string_view::npos &&
               file.find("/include/c++/") == std::string_view::npos) {
      collect(line, used);
    }
  }
  if (std::ranges::any_of(used, [&](std::string_view name) {
        return (name.starts_with("__bang_") || name.starts_with("__cn_")) && !known.contains(name);
      })) {
    return source;
  }

  // A definition calls only earlier ones.
  std::vector<std::string_view> unused;
  for (auto line = definitions.rbegin(); line != definitions.rend(); ++line) {
    has_start_of(used, name_in(*line)) ? collect(*line, used) : unused.push_back(*line);
  }
  std::string result;
  std::size_t copied = 0;
  for (auto line = unused.rbegin(); line != unused.rend(); ++line) {
    const std::size_t begin = line->data() - source.data();
    result.append(source, copied, begin - copied);
    copied = begin + line->size();
  }
  return result.append(source, copied);
}

}  // namespace presil::cc
