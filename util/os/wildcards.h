// Patterns as users type them for functions, signals and tests.
#pragma once

#include <fnmatch.h>

#include <string>
#include <string_view>

namespace presil {

// Only * and ? are wild, since brackets and backslashes belong to names such as lane[3].
inline bool matches_wildcards(std::string_view pattern, std::string_view text) {
  std::string escaped;
  for (const char letter : pattern) {
    if (letter == '[' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return fnmatch(escaped.c_str(), std::string(text).c_str(), 0) == 0;
}

// Or does it match a whole scope that the path lies in?
inline bool selects_path(std::string_view pattern, std::string_view path, char separator) {
  return matches_wildcards(pattern, path) ||
         matches_wildcards(std::string(pattern) + separator + '*', path);
}

}  // namespace presil
