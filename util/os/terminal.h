// Whether output may hold escape sequences.
#pragma once

#include <unistd.h>

#include <cstdlib>
#include <string_view>

namespace presil {

inline bool takes_escapes(int fd) {
  const char* kind = std::getenv("TERM");
  return isatty(fd) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

inline bool takes_colour(int fd) {
  const char* refusal = std::getenv("NO_COLOR");
  return takes_escapes(fd) && (refusal == nullptr || *refusal == 0);
}

}  // namespace presil
