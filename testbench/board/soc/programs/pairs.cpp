// The driver of designs/pair_adder.sv.
#include <string>

#include <random>

#include "board.h"

// Its argument is the number of the design's bug.
CASE(adds_pairs) {
  enum : std::uint8_t { base, start, status, spare };
  constexpr std::uint32_t done_with_both_responses = 0b1101;
  const Buffer buffer(O_SYNC);
  const Uio uio(0);
  const Registers apb = map(uio.file, page, page);
  apb[0] = std::stoi(arguments[2]);
  std::mt19937 random(1);
  for (std::uint32_t round = 0; round < 200; ++round) {
    const Registers words = buffer.words + (16 * round);
    for (int i = 0; i < 8; ++i) words[i] = random();
    const std::uint32_t address = buffer.physical + (64 * round);
    const auto mark = static_cast<std::uint8_t>(random());
    uio.registers[base] = address;
    *reinterpret_cast<volatile std::uint8_t*>(&uio.registers[spare]) = mark;
    REQUIRE(uio.registers[base] == address);
    REQUIRE(uio.registers[spare] == mark);
    uio.registers[start] = 1;
    while ((uio.registers[status] & 1) == 0) {
    }
    REQUIRE(uio.registers[status] == done_with_both_responses);
    for (int i = 0; i < 4; ++i) REQUIRE(words[8 + i] == words[i] + words[4 + i]);
  }
  REQUIRE(apb[0] == 0);
}
