// Correct drivers, each of which depends on when its accesses reach the design.
#include <string>

#include "driver.h"

namespace {

constexpr std::size_t long_count = 4096;  // takes about 600 cycles, or 30 accesses

void await_both(const Driver& driver) {
  for (std::uint64_t seen = 0; seen != 0xA;) seen |= driver[0];
}

}  // namespace

// Its argument is the time in microseconds.
CASE(sleeps) {
  const Driver driver;
  driver[0x408] = 0x1234;
  usleep(std::stoi(arguments[2]));
  REQUIRE(driver[0x408] == 0x1234);
}

// Each bypass is a cycle longer, so that one of them ends in the very cycle of a poll.
CASE(polls_bypasses) {
  Driver driver;
  const Block from = driver.input(long_count, one);
  const Block to = driver.allocate(from.bytes);
  for (std::uint32_t count = 1024; count < 1024 + (40 * 8); count += 8)
    driver.bypass(from, to, count);
}

CASE(polls_an_add) { Driver().check_an_add(); }

CASE(commands_both_engines) {
  const Driver driver;
  const Block x = driver.input(long_count, one);
  const Block copy = driver.allocate(x.bytes);
  const Block sum = driver.allocate(x.bytes);
  driver.start_bypass(x, copy, long_count);
  driver.start_add(x, x, sum, long_count);
  await_both(driver);
  driver.invalidate(copy);
  driver.invalidate(sum);
  REQUIRE(copy.holds(one) && sum.holds(two));
}

CASE(sets_up_the_next_activation) {
  const Driver driver;
  const Block x = driver.input(long_count, one);
  const Block copy = driver.allocate(x.bytes);
  driver.start_bypass(x, copy, long_count);
  driver[0x090] = std::uint64_t{2} << 32;  // sigmoid
  driver.await(2);
  driver.invalidate(copy);
  REQUIRE(copy.holds(one));
}

CASE(adds_in_place) {
  Driver driver;
  const Block x = driver.input(long_count, one);
  const Block y = driver.input(long_count, two);
  driver.add(x, y, x, long_count);
  driver.invalidate(x);
  REQUIRE(x.holds(three));
}
