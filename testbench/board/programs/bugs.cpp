// Programs with one bug each. They leave by _Exit, so that no leak is reported beside it.
#include <thread>
#include <vector>

#include "driver.h"

#define BUG(name)                          \
  static void name##_body(Driver& driver); \
  CASE(name) {                             \
    Driver driver;                         \
    name##_body(driver);                   \
    std::puts("done");                     \
    std::fflush(stdout);                   \
    std::_Exit(0);                         \
  }                                        \
  static void name##_body(Driver& driver)

BUG(no_flush) {
  const Block x = driver.input(64, one);
  const Block out = driver.allocate(128);
  x.fill<uint16_t>(0x4001);
  GUILTY(driver.bypass(x, out, 64));
  driver.invalidate(out);
  REQUIRE(out.holds(one));
}

BUG(zeros_never_flushed) {
  const Block x = driver.allocate(128);
  std::memset(x.data, 0, 128);
  GUILTY(driver.bypass(x, driver.allocate(128), 64));
}

BUG(short_flush) {
  const Block x = driver.allocate(10'000);
  x.fill(one);
  driver.flush(x.at(0, 9999));
  GUILTY(driver.add(driver.input(5000, one), x, driver.allocate(10'000), 5000));
}

BUG(write_after_flush) {
  const Block x = driver.result(64);
  x.data[77] = 1;
  GUILTY(driver.bypass(x, driver.allocate(128), 64));
}

// By then the input has digests, the driver's code runs ahead, and its stacks are remembered.
BUG(no_flush_after_many_good_rounds) {
  const Block x = driver.input(400'000, one);
  const Block out = driver.allocate(x.bytes);
  void (*volatile const copy)(Driver&, const Block&,
                              const Block&) = [](Driver& it, const Block& from, const Block& to) {
    REQUIRE(it.bypass(from, to, from.bytes / 2) == 0);
  };
  for (int i = 0; i < 50; ++i) copy(driver, x, out);
  x.data[300'001] = 1;
  GUILTY(copy(driver, x, out));
}

BUG(two_values_unflushed) {
  const Block x = driver.input(4096, one);
  x.as<uint16_t>()[0] = x.as<uint16_t>()[4095] = 0x4001;
  GUILTY(driver.bypass(x, driver.allocate(8192), 4096));
}

BUG(flush_of_no_length) {
  const Block x = driver.allocate(128);
  x.fill(one);
  driver.flush(x.at(0, 0));
  GUILTY(driver.bypass(x, driver.allocate(128), 64));
}

BUG(flush_at_the_physical_address) {
  Block x = driver.allocate(128);
  x.address += memory_offset;
  GUILTY(driver.flush(x));
}

// Both show at one line.
BUG(short_flush_and_none) {
  const std::array<Block, 2> inputs{driver.input(64, one), driver.input(64, one)};
  const Block out = driver.allocate(128);
  for (volatile int frame = 0; frame < 8; frame = frame + 1) {
    const Block& x = inputs[frame % 2];
    x.fill<uint16_t>(0x4101 + 0x101 * frame);
    if (frame % 2 == 0) driver.flush(x.at(0, 64));
    driver.bypass(x, out, 64);
  }
}

BUG(invalidate_and_read_while_running) {
  const Block out = driver.allocate(1 << 16);
  driver.start_bypass(driver.input(1 << 15, one), out, 1 << 15);
  driver.invalidate(out);
  GUILTY(REQUIRE(*out.as<volatile uint16_t>() != one));
}

BUG(sleep_in_place_of_a_poll) {
  const Block out = driver.allocate(128);
  driver.start_bypass(driver.input(64, one), out, 64);
  usleep(1000);
  driver.invalidate(out);
  GUILTY(REQUIRE(*out.as<volatile uint16_t>() == one));
}

BUG(input_rewritten_while_running) {
  const Block x = driver.input(4096, one);
  driver.start_bypass(x, driver.allocate(8192), 4096);
  x.at(100, 2).fill<uint16_t>(0x4001);
  GUILTY(driver.await(2));
  driver.flush(x);
}

BUG(output_written_while_running) {
  const Block out = driver.allocate(8192);
  driver.start_bypass(driver.input(4096, one), out, 4096);
  GUILTY(out.at(10, 2).fill(two));
  driver.await(2);
}

BUG(invalidate_discards_padding) {
  const Block x = driver.input(16 * 5000, one);
  const Block out = driver.allocate(x.bytes);
  driver.add(x, x, out, 3, 5000);
  out.data[32 * 2500 + 6] = 1;
  GUILTY(driver.invalidate(out));
}

BUG(one_byte_of_a_large_input) {
  const Block x = driver.input(3 << 20, one);
  x.data[5'000'001] = 1;
  GUILTY(driver.bypass(x, driver.allocate(x.bytes), 3 << 20));
}

BUG(invalidate_discards) {
  const Block x = driver.input(64, one);
  x.data[5] = 1;
  GUILTY(driver.invalidate(x));
  REQUIRE(x.holds(one));
}

BUG(dirty_output) {
  const Block out = driver.allocate(128);
  std::memset(out.data, 0, 128);
  GUILTY(driver.bypass(driver.input(64, one), out, 64));
}

BUG(no_invalidate) {
  const Block x = driver.input(5000, one);
  driver.add(x, x, x, 5000);
  REQUIRE(GUILTY(x.at(4, 9996).holds(one)));
}

BUG(short_invalidate) {
  const Block out = driver.result(4096);
  driver.invalidate(out.at(0, 8191));
  GUILTY(void(out.holds(three)));
}

BUG(short_invalidate_then_memcpy) {
  const Block out = driver.result(4096);
  std::vector<char> copy(out.bytes);
  driver.invalidate(out.at(0, 8190));
  GUILTY(std::memcpy(copy.data(), out.data, copy.size()));
  REQUIRE(copy[1] == 0x42);
}

BUG(memcmp_without_invalidate) {
  const Block out = driver.result(16);
  const std::vector<uint16_t> expected(16, three);
  REQUIRE(GUILTY(std::memcmp(out.data, expected.data(), out.bytes)) != 0);
}

BUG(wrong_buffer_invalidated) {
  const Block x = driver.input(64, one);
  const Block out = driver.result(64);
  driver.invalidate(x);
  GUILTY(void(out.as<volatile char>()[9] + 0));
}

BUG(invalidate_before_the_command) {
  const Block x = driver.input(64, one);
  driver.invalidate(x);
  driver.add(x, x, x, 64);
  GUILTY(void(x.holds(two)));
}

BUG(read_beside_own_write) {
  const Block out = driver.result(64);
  out.at(0, 8).fill(one);
  REQUIRE(out.at(0, 8).holds(one));
  GUILTY(void(out.as<volatile char>()[8] + 0));
}

BUG(save_without_invalidate) {
  const Block out = driver.result(1 << 18);
  REQUIRE(GUILTY(std::fwrite(out.data, 1, out.bytes, std::tmpfile())) == out.bytes);
}

BUG(read_while_running) {
  const Block out = driver.allocate(1 << 16);
  driver.start_bypass(driver.input(1 << 15, one), out, 1 << 15);
  GUILTY(void(out.holds(one)));
}

BUG(output_too_small) { GUILTY(driver.bypass(driver.input(64, one), driver.allocate(127), 64)); }

BUG(dense_output_of_padded_rows) {
  const Block x = driver.input(160, one);
  GUILTY(driver.add(x, x, driver.allocate(210), 21, 5));
}

BUG(far_past_the_end) {
  GUILTY(driver.bypass(driver.input(64, one), driver.allocate(20'000), 10'000));
}

BUG(flush_too_long) { GUILTY(driver.flush(driver.allocate(100).at(10, 91))); }

BUG(freed_source) {
  const Block x = driver.input(64, one);
  Driver::free(x);
  const Block out = driver.allocate(128);
  GUILTY(driver.bypass(x, out, 64));
}

BUG(freed_then_invalidated) {
  const Block x = driver.allocate(64);
  Driver::free(x);
  GUILTY(driver.invalidate(x));
}

BUG(freed_then_touched) {
  const Block x = driver.allocate(64);
  Driver::free(x);
  GUILTY(x.fill(one));
}

BUG(source_is_no_buffer) {
  const std::vector<char> heap(128);
  const Block source{nullptr, driver.kd ? reinterpret_cast<uint64_t>(heap.data()) : 0};
  GUILTY(driver.bypass(source, driver.allocate(128), 64));
}

BUG(flush_of_no_buffer) { REQUIRE(GUILTY(driver.flush({nullptr, 0, 16})) == -1); }

BUG(partial_overlap) {
  const Block x = driver.input(128, one);
  GUILTY(driver.bypass(x, x.at(126, 128), 64));
}

BUG(never_written) {
  const Block x = driver.allocate(32);
  driver.flush(x);
  GUILTY(driver.bypass(x, driver.allocate(32), 16));
}

BUG(one_element_unwritten) {
  const Block x = driver.allocate(2000);
  x.at(0, 700).fill(one);
  x.at(702, 1298).fill(one);
  driver.flush(x);
  GUILTY(driver.add(x, driver.input(1000, one), driver.allocate(2000), 1000));
}

BUG(last_row_unwritten) {
  const Block x = driver.allocate(320);
  for (size_t row = 0; row < 4; ++row) x.at(64 * row, 42).fill(one);
  driver.flush(x);
  GUILTY(driver.bypass(x, driver.allocate(320), 160));
}

BUG(unknown_register) { GUILTY(void(driver[0x100] = 1)); }
BUG(read_only_register) { GUILTY(void(driver[0x000] = 0)); }
BUG(narrow_write) { GUILTY(void(*reinterpret_cast<volatile uint32_t*>(&driver[0x418]) = 16)); }

BUG(straddling_read) {
  const auto* bytes = reinterpret_cast<const volatile char*>(&driver[0x408]);
  GUILTY(void(*reinterpret_cast<const volatile uint64_t*>(bytes + 4) + 0));
}

BUG(invalid_mode) {
  const Block x = driver.input(64, one);
  GUILTY(driver.bypass(x, x, 64, 7));
}

BUG(lengths_disagree) {
  const Block x = driver.input(64, one);
  driver.add(x, x, x, 64);
  driver[0xF20] = 63;
  GUILTY(void(driver[0xF00] = 0));
}

BUG(reprogrammed_while_running) {
  const Block x = driver.input(1 << 15, one);
  driver.start_bypass(x, x, 1 << 15);
  GUILTY(void(driver[0x418] = 16));
}

BUG(freed_while_running) {
  const Block x = driver.input(1 << 15, one);
  driver.start_bypass(x, driver.allocate(1 << 16), 1 << 15);
  GUILTY(Driver::free(x));
}

BUG(refilled_while_running) {
  const Block x = driver.input(1 << 15, one);
  driver.start_bypass(x, driver.allocate(1 << 16), 1 << 15);
  x.data[9] = 1;
  GUILTY(driver.flush(x));
}

BUG(repeated) {
  const Block x = driver.allocate(100);
  for (volatile int i = 0; i < 25; i = i + 1) GUILTY(driver.flush(x.at(0, 101 + i)));
}

CASE(leaks) {
  const Driver driver;
  for (volatile int i = 0; i < 3; i = i + 1) GUILTY(void(driver.allocate(100)));
}

BUG(stale_after_many_stores) {
  const Block out = driver.result(8192);
  out.at(0, 4000).fill(one);
  GUILTY(out.as<volatile uint16_t>()[2001] + 0);
}

BUG(stale_after_a_string_store) {
  const Block out = driver.result(1 << 20);
  void* place = out.data + 10;
  size_t count = out.bytes - 20;
  __asm__ volatile("rep stosb" : "+D"(place), "+c"(count) : "a"(0) : "memory");
  REQUIRE(out.at(10, out.bytes - 20).holds<uint16_t>(0));
  GUILTY(out.as<volatile char>()[out.bytes - 10] + 0);
}

BUG(stale_after_a_short_read) {
  const Block out = driver.result(8192);
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0 && write(ends[1], "abcd", 4) == 4);
  REQUIRE(read(ends[0], out.data, out.bytes) == 4 && out.data[3] == 'd');
  GUILTY(out.as<volatile char>()[4] + 0);
}

// More separate results than a process can have mappings for.
BUG(stale_among_many_results) {
  const Block x = driver.input(16, one);
  Block out;
  for (int i = 0; i < 17'000; ++i) {
    out = driver.allocate(2 * 4096).at(0, 32);
    driver.bypass(x, out, 16);
  }
  REQUIRE(x.holds(one));
  GUILTY(out.as<volatile char>()[4] + 0);
}

BUG(flag_in_the_outputs_line) {
  const Block out = driver.input(64, one);
  driver.start_bypass(driver.input(16, one), out, 16);
  out.as<volatile char>()[64] = 1;  // the next line
  GUILTY(out.at(63, 1).fill<char>(1));
  driver.await(2);
}

BUG(dirty_line_before_the_command) {
  const Block out = driver.input(64, one);
  out.as<volatile char>()[1] = 1;
  GUILTY(driver.bypass(driver.input(16, one), out.at(32, 32), 16));
}

BUG(another_thread_changes_the_source) {
  const Block x = driver.input(64, one);
  const Block other = driver.input(64, two);
  driver[0x408] = x.address;
  driver[0x410] = driver.allocate(128).address;
  driver[0x418] = 64;
  std::thread([&] {
    pthread_setname_np(pthread_self(), "loader");
    driver[0x408] = other.address;
  }).join();
  GUILTY([&] { driver[0x400] = 0; }());
  driver.await(2);
}
