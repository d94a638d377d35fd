// The driver of designs/clock_meter.sv.
#include <string>

#include "board.h"

// Its arguments are the cycles to count for, and the microseconds to sleep before each of 7 rounds.
CASE(meters_clocks) {
  const Buffer buffer(O_SYNC);
  const Uio uio(0);
  const Registers side = map(uio.file, page, page);
  uio.registers[0] = buffer.physical;
  for (int round = 0; round < 7; ++round) {
    usleep(std::stoi(arguments[3]));
    uio.registers[1] = std::stoi(arguments[2]);
    REQUIRE(uio.wait() == round + 1U);
    uio.unmask();
    std::printf("%u %u\n", buffer.words[0], side[0]);
  }
}
