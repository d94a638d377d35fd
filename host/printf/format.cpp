#include "host/printf/format.h"

#include <algorithm>
#include <charconv>
#include <optional>

namespace presil::device_printf {
namespace {

constexpr std::string_view digits = "0123456789";

std::string_view take_any(std::string_view& text, std::string_view set) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

// Nothing for a number that does not fit an int.
std::optional<int> take_number(std::string_view& text) {
  const std::string_view number = take_any(text, digits);
  int value = 0;
  const auto parsed = std::from_chars(number.data(), number.data() + number.size(), value);
  if (parsed.ec == std::errc::result_out_of_range) return std::nullopt;
  return value;
}

std::optional<Argument> argument_of(std::string_view length, char letter) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> lengths) {
    return std::ranges::find(lengths, length) != lengths.end();
  };
  if (std::string_view("diouxXbB").find(letter) != std::string_view::npos) {
    if (is_one_of({"", "h", "hh"})) return Argument::int32;
    if (is_one_of({"l", "ll", "q", "j", "z", "t"})) return Argument::int64;
  }
  if (std::string_view("eEfFgGaA").find(letter) != std::string_view::npos) {
    if (is_one_of({"", "l"})) return Argument::real;
    if (length == "L") return Argument::long_real;
  }
  if (length.empty() && letter == 'c') return Argument::int32;
  if (length.empty() && letter == 'p') return Argument::pointer;
  if (length.empty() && letter == 's') return Argument::string;
  return std::nullopt;
}

}  // namespace

Format::Format(std::string_view format) {
  for (std::size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%')) {
    const std::string_view start = format.substr(at);
    format = start.substr(1);
    if (take(format, '%')) continue;

    Conversion conversion{};
    take_any(format, "-+ #0'");
    conversion.stars = take(format, '*') ? 1 : 0;
    bool fits = conversion.stars != 0 || take_number(format).has_value();
    if (take(format, '.')) {
      conversion.star_precision = take(format, '*');
      conversion.stars += conversion.star_precision ? 1 : 0;
      const std::optional<int> precision = conversion.star_precision ? -1 : take_number(format);
      fits = fits && precision.has_value();
      conversion.precision = precision.value_or(-1);
    }
    const std::string_view length = take_any(format, "hlqjztL");
    const char letter = format.empty() ? '\0' : format.front();
    format.remove_prefix(format.empty() ? 0 : 1);
    conversion.text = start.substr(0, start.size() - format.size());

    const std::optional<Argument> argument = argument_of(length, letter);
    if (!argument || !fits) {
      refusal = "'" + std::string(conversion.text) + "' " +
                (letter == 'n' ? "is refused: it would write to memory"
                               : "is not a conversion that device printf accepts");
      if (length == "h" && letter == 'f') refusal += "; a half prints with %f";
      return;
    }
    conversion.argument = *argument;
    const std::size_t bytes =
        *argument == Argument::int32 ? 4 : (*argument == Argument::long_real ? 16 : 8);
    conversion.stars_offset = data_bytes;
    conversion.offset = (data_bytes + conversion.stars * sizeof(int) + bytes - 1) / bytes * bytes;
    data_bytes = conversion.offset + bytes;
    conversions.push_back(conversion);
  }
}

std::size_t string_limit(const Conversion& conversion, const int* stars) {
  const long precision =
      conversion.star_precision ? stars[conversion.stars - 1] : conversion.precision;
  return precision < 0 ? SIZE_MAX : precision;
}

}  // namespace presil::device_printf
