#include "util/os/number_range.h"

#include <charconv>

#include "util/os/error.h"

namespace presil {

std::optional<std::uint64_t> whole_number(std::string_view text) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && stop == text.end() ? std::optional(value) : std::nullopt;
}

NumberRange parse_range(std::string_view text, std::string_view option) {
  const auto read = [](std::string_view digits, std::uint64_t& number) {
    const std::optional<std::uint64_t> value = whole_number(digits);
    number = value.value_or(number);
    return digits.empty() || value;
  };
  const std::size_t dots = text.find("..");
  NumberRange range;
  if (!read(text.substr(0, dots), range.first) ||
      !read(dots == std::string_view::npos ? text : text.substr(dots + 2), range.last) ||
      range.first == 0 || range.first > range.last) {
    throw Error("{} takes a number from 1 up, or a range such as 3..9, not '{}'", option, text);
  }
  return range;
}

}  // namespace presil
