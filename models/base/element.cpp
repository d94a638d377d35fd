#include "models/base/element.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

namespace presil {

Element Element::at(const std::byte* elements, std::size_t index, std::size_t bytes, bool is_real) {
  Element element{0, bytes, is_real};
  std::memcpy(&element.bits, elements + index * bytes, bytes);
  return element;
}

double Element::value() const {
  const std::size_t unused = 32 - 8 * bytes;
  if (!is_real) return static_cast<std::int32_t>(bits << unused) >> unused;
  if (bytes == 4) return std::bit_cast<float>(bits);
  return static_cast<float>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits)));
}

std::string Element::hex() const { return fmt::format("{:#0{}x}", bits, 2 + 2 * bytes); }

std::string Element::text() const {
  return fmt::format("{} ({:.{}g})", hex(), value(), !is_real ? 10 : bytes == 4 ? 9 : 6);
}

}  // namespace presil
