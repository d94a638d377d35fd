// How the register map describes one register.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "models/fpga/params.h"

namespace presil::fpga {

enum class Access { read_only, read_clears, write_restarts, read_write, command };
enum class Block { shared, bypass, ew_add, conv, pooling, depthwise };
enum class Boards { all, fp16, int8 };  // int8 is v2-int8, fp16 the others

struct Field {
  std::string_view name;
  unsigned high = 0;
  unsigned low = 0;

  [[nodiscard]] constexpr std::uint64_t of(std::uint64_t value) const {
    const std::uint64_t up_to_high = ~std::uint64_t{0} >> (63 - high);
    return (value & up_to_high) >> low;
  }
  [[nodiscard]] constexpr bool can_hold(std::uint64_t value) const {
    return of(value << low) == value;
  }
};

struct Register {
  std::string_view name;
  std::uint32_t offset;
  Access access;
  Block block;
  Boards boards;
  std::array<Field, 6> fields;  // those with a name
  std::string_view meaning;

  [[nodiscard]] constexpr bool is_on(Interface interface) const {
    return boards == Boards::all || (boards == Boards::int8) == (interface == Interface::v2_int8);
  }
  [[nodiscard]] constexpr bool is_in_rtl() const {
    return block == Block::shared || block == Block::bypass || block == Block::ew_add;
  }
};

}  // namespace presil::fpga
