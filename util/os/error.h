// A failure of presil itself, or of its input, in words for the user.
#pragma once

#include <fmt/core.h>

#include <stdexcept>

namespace presil {

inline constexpr int exit_after_finding = 66;
inline constexpr int exit_out_of_time = 124;
inline constexpr int exit_own_failure = 125;

class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace presil
