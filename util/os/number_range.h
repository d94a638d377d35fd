// "7", "3..9", "3.." or "..9", as options take them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace presil {

// Nothing, unless all of the text is the digits of one.
std::optional<std::uint64_t> whole_number(std::string_view text);

struct NumberRange {
  std::uint64_t first = 1;
  std::uint64_t last = ~std::uint64_t{0};

  [[nodiscard]] bool holds(std::uint64_t number) const { return first <= number && number <= last; }
};

// Empty text gives every number. Throws Error, naming the option.
NumberRange parse_range(std::string_view text, std::string_view option);

}  // namespace presil
