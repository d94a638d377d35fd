// Plain structs as bytes, for recordings and for all that a run's processes tell each other.
//
//   integer, bool, enum   a LEB128 number          text, vector   a length, then the contents
//   double                its bits, as a number    optional       0, or 1 and the value
//   struct                its fields in order      variant        the index, then the value
//
// Recordings are stored in this form, so it must not change.
#pragma once

#include <bit>
#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "util/os/error.h"

namespace presil::codec {

template <typename T>
concept IsText = std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>;

template <typename T, template <typename...> class Template>
inline constexpr bool is_a = false;
template <template <typename...> class Template, typename... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

// LEB128 puts seven bits in a byte, and sets the eighth if more bytes follow.
inline constexpr unsigned bits_per_byte = 7;
inline constexpr std::uint64_t more_follows = 1U << bits_per_byte;

// `out` has push_back(char) and append(std::string_view), as a std::string does.
template <typename Output, typename T>
void encode(Output& out, const T& value) {
  if constexpr (IsText<T>) {
    codec::encode(out, value.size());
    out.append(value);
  } else if constexpr (is_a<T, std::vector>) {
    codec::encode(out, value.size());
    for (const auto& element : value) codec::encode(out, element);
  } else if constexpr (is_a<T, std::optional>) {
    codec::encode(out, value.has_value());
    if (value) codec::encode(out, *value);
  } else if constexpr (is_a<T, std::variant>) {
    codec::encode(out, value.index());
    std::visit([&](const auto& alternative) { codec::encode(out, alternative); }, value);
  } else if constexpr (std::is_class_v<T>) {
    boost::pfr::for_each_field(value, [&](const auto& field) { codec::encode(out, field); });
  } else if constexpr (std::is_same_v<T, double>) {
    codec::encode(out, std::bit_cast<std::uint64_t>(value));
  } else {
    auto number = static_cast<std::uint64_t>(value);
    for (; number >= more_follows; number >>= bits_per_byte) {
      out.push_back(static_cast<char>(number | more_follows));
    }
    out.push_back(static_cast<char>(number));
  }
}

// Takes values off the front of some bytes, into which its std::string_views point. Throws Error
// if they are cut short, or if an enum that ends with `count` is not below that.
class Decoder {
 public:
  // `subject` is for the error's message: "an event".
  Decoder(std::string_view bytes, const char* subject) : rest_(bytes), subject_(subject) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }

  template <typename T>
  void decode(T& value) {
    if constexpr (IsText<T>) {
      const std::size_t size = length();
      value = rest_.substr(0, size);
      rest_.remove_prefix(size);
    } else if constexpr (is_a<T, std::vector>) {
      value.resize(length());
      for (auto& element : value) decode(element);
    } else if constexpr (is_a<T, std::optional>) {
      value.reset();
      if (number_below(2) != 0) decode(value.emplace());
    } else if constexpr (is_a<T, std::variant>) {
      constexpr std::size_t count = std::variant_size_v<T>;
      boost::mp11::mp_with_index<count>(
          number_below(count), [&](auto index) { this->decode(value.template emplace<index>()); });
    } else if constexpr (std::is_class_v<T>) {
      boost::pfr::for_each_field(value, [&](auto& field) { this->decode(field); });
    } else if constexpr (std::is_same_v<T, double>) {
      value = std::bit_cast<double>(number());
    } else if constexpr (std::is_same_v<T, bool>) {
      value = number_below(2) != 0;
    } else if constexpr (requires { T::count; }) {
      value = static_cast<T>(number_below(static_cast<std::uint64_t>(T::count)));
    } else {
      value = static_cast<T>(number());
    }
  }

 private:
  [[noreturn]] void refuse() const { throw Error("{} is malformed", subject_); }

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && !rest_.empty(); shift += bits_per_byte) {
      const auto byte = static_cast<unsigned char>(rest_.front());
      rest_.remove_prefix(1);
      value |= (byte % more_follows) << shift;
      if (byte < more_follows) return value;
    }
    refuse();
  }

  std::uint64_t number_below(std::uint64_t limit) {
    const std::uint64_t value = number();
    if (value >= limit) refuse();
    return value;
  }

  // Each element takes at least one byte.
  std::size_t length() {
    const std::uint64_t value = number();
    if (value > rest_.size()) refuse();
    return value;
  }

  std::string_view rest_;
  const char* subject_;
};

template <typename T>
std::string to_bytes(const T& value) {
  std::string bytes;
  codec::encode(bytes, value);
  return bytes;
}

// Takes one value off the front of `bytes`. Throws Error.
template <typename T>
T take(std::string_view& bytes, const char* subject = "a message between the run's processes") {
  Decoder decoder(bytes, subject);
  T value{};
  decoder.decode(value);
  bytes = decoder.rest();
  return value;
}

// Throws Error.
template <typename T>
T from_bytes(std::string_view bytes) {
  return take<T>(bytes);
}

}  // namespace presil::codec
