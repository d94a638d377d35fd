// Operations as a driver thinks of them, and the register writes that it would make. The offsets
// are spelled out here, so that a slip in the register map cannot hide. Goldens of random tests
// depend on every draw, so none may change.
#pragma once

#include <cstdint>
#include <ostream>
#include <random>
#include <span>
#include <vector>

#include "models/fpga/operation.h"
#include "models/fpga/params.h"

namespace presil::fpga::stimulus {

using Random = std::mt19937_64;

inline constexpr std::uint32_t interrupt_register = 0x000;
inline constexpr std::uint32_t status_register = 0x050;
inline constexpr std::uint32_t scale_offset = 0x080;

struct Job {
  Function function;
  Rows rows;  // a bypass has one row; the int8 add's are dense, and multiples of 32
  std::uint64_t x = memory_base;
  std::uint64_t y = memory_base;
  std::uint64_t out = memory_base;
  bool restarts_scale = true;

  [[nodiscard]] std::size_t elements() const {
    return rows.count == 0 ? 0 : (rows.count - 1) * rows.pitch + rows.width;
  }
  [[nodiscard]] std::size_t in_bytes() const {
    return elements() * size_of(info(function.mode).input);
  }
  [[nodiscard]] std::size_t out_bytes() const {
    return elements() * size_of(info(function.mode).output);
  }
  [[nodiscard]] std::uint64_t interrupt() const { return info(function.mode).inputs == 1 ? 2 : 8; }
};

std::ostream& operator<<(std::ostream& stream, const Job& job);

// Each power of two is as likely as the next.
std::size_t log_uniform(Random& random, std::size_t least, std::size_t most);

// One row, with the operands one after the other in memory.
Job flat_job(const Function& function, std::size_t elements);

// A size that is log-uniform from `least` to `most` elements, with random constants, shape and
// alignment. It needs memory_for(most) bytes.
Job random_job(Random& random, Interface interface, std::size_t least, std::size_t most);
constexpr std::size_t memory_for(std::size_t elements) { return 16 * elements + (256 << 10); }

// Bits that favour zeros, subnormals, rounding ties, infinities, NaN and ordinary values.
std::uint32_t random_element(Random& random, Type type);
void fill_random(Random& random, Type type, std::span<std::byte> bytes);

// The command comes last.
std::vector<RegisterWrite> writes_of(const Job& job, Interface interface);

}  // namespace presil::fpga::stimulus
