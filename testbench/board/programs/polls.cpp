// Waiting for the device, in vain or not.
#include <chrono>
#include <thread>

#include "driver.h"

namespace {

using namespace std::chrono_literals;

// Prints how many reads a poll takes for a short and for a long operation.
template <typename Pause>
void count_reads(Pause pause) {
  const Driver driver;
  for (const size_t count : {1024, 1 << 20}) {
    const Block x = driver.input(count, one);
    driver.start_bypass(x, x, count);
    int reads = 1;
    for (; driver[0] != 2; ++reads) pause();
    std::printf("reads %d\n", reads);
    Driver::free(x);
  }
}

}  // namespace

CASE(tight_poll) {
  count_reads([] {});
}

// Really slept, these would outlast the test.
CASE(sleeping_poll) {
  count_reads([] { sleep(3600); });
}

CASE(nothing_started) {
  const Driver driver;
  std::printf("buffered output\n");
  GUILTY(driver.await(2));
}

CASE(wrong_interrupt) {
  const Driver driver;
  const Block x = driver.input(64, one);
  driver.start_add(x, x, x, 64);
  GUILTY(driver.await(0x10));
}

CASE(sleeping_in_vain) {
  const Driver driver;
  while (driver[0] == 0 && driver[0x050] != 0) std::this_thread::sleep_for(100ms);
}

CASE(two_threads_in_vain) {
  const Driver driver;
  const std::jthread first([&] { driver.await(2); });
  const std::jthread second([&] { driver.await(8); });
}

CASE(started_later_by_another_thread) {
  const Driver driver;
  const Block x = driver.input(64, one);
  std::jthread waiter([&] { driver.await(2); });
  std::this_thread::sleep_for(1200ms);
  driver.start_bypass(x, x, 64);
  waiter.join();
  Driver::free(x);
}

CASE(status_between_real_work) {
  const Driver driver;
  for (int i = 0; i < 200; ++i) {
    REQUIRE(driver[0x050] == 1);
    for (const std::clock_t start = std::clock(); std::clock() - start < CLOCKS_PER_SEC / 200;) {
    }
  }
}

CASE(status_monitor) {
  const Driver driver;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < 100; ++i) {
    REQUIRE(driver[0x050] == 1);
    usleep(10'000);
  }
  REQUIRE(std::chrono::steady_clock::now() - start >= 1s);
}

CASE(status_in_vain) {
  const Driver driver;
  while (driver[0x050] != 0) continue;
}

CASE(own_timeout) {
  const Driver driver;
  for (int i = 0; i < 1000; ++i) REQUIRE(driver[0] == 0);
}

CASE(sleep_outside_a_poll) {
  Driver().check_an_add();
  const auto start = std::chrono::steady_clock::now();
  usleep(20'000);
  REQUIRE(std::chrono::steady_clock::now() - start >= 20ms);
}

// The argument is a command register's offset, or an ioctl's number.
CASE(other_engine) {
  const Driver driver;
  const unsigned long number = std::strtoul(arguments[2], nullptr, 0);
  std::array<char, 128> request{};
  GUILTY(driver.kd ? ioctl(driver.driver, number, request.data()) : (driver[number] = 4, 0));
}
