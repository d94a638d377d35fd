// Correct programs, close to the ones that are not. None may get a finding or a wrong value.
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <thread>
#include <vector>

#include "driver.h"

namespace {

void free_all(std::initializer_list<Block> blocks) {
  for (const Block& block : blocks) Driver::free(block);
}

int mapping_count() {
  std::ifstream maps("/proc/self/maps");
  return static_cast<int>(std::count(std::istreambuf_iterator<char>(maps), {}, '\n'));
}

}  // namespace

CASE(device_to_device) {
  Driver driver;
  const Block a = driver.result(5000);
  const Block b = driver.allocate(a.bytes);
  driver.flush(a);  // harmless, and what the KD driver does
  driver.add(a, a, b, 5000);
  driver.invalidate(b);
  REQUIRE(b.holds<uint16_t>(0x4600));
  free_all({a, b});
}

// The CPU stores the very values that it last saw there.
CASE(same_input_again) {
  Driver driver;
  for (const size_t count : {16, 3000, 700'000, 2'200'000}) {
    const Block x = driver.allocate(2 * count);
    for (int round = 0; round < 3; ++round) {
      x.fill(one);
      driver.flush(x);
      REQUIRE(driver.device_sees(x, one));
      driver.add(x, x, x, count);
    }
    std::memset(x.data, 0, x.bytes);
    driver.flush(x);
    REQUIRE(driver.device_sees(x, 0));
    Driver::free(x);
  }
}

CASE(overwrite_part_of_a_result) {
  Driver driver;
  for (const size_t bytes : {2, 600, 50'000}) {
    const Block out = driver.result(40'000);
    out.at(1000, bytes).fill(one);
    REQUIRE(out.at(1000, bytes).holds(one));
    driver.flush(out);
    driver.invalidate(out);
    REQUIRE(out.at(0, 1000).holds(three) && out.at(1000, bytes).holds(one));
    REQUIRE(out.at(1000 + bytes, out.bytes - 1000 - bytes).holds(three));
    Driver::free(out);
  }
}

// Its two stores lie on either side of a round address, wherever the linker puts the function.
CASE(overwrite_from_two_blocks_of_code) {
  Driver driver;
  const Block out = driver.result(25'000);
  volatile uint16_t* const halves = out.as<volatile uint16_t>();
#pragma nounroll
  for (size_t i = 0; i < out.bytes / 2; i += 2) {
    asm volatile(".p2align 8\n.nops 224\nmovw %2, %0\n.nops 32\nmovw %2, %1"
                 : "=m"(halves[i]), "=m"(halves[i + 1])
                 : "r"(one));
  }
  driver.flush(out);
  REQUIRE(driver.device_sees(out, one));
  Driver::free(out);
}

CASE(threads_overwrite_a_result) {
  Driver driver;
  const Block out = driver.result(2 << 20);
  const int mappings = mapping_count();
  for (int round = 0; round < 3; ++round) {
    const auto fill = [&](size_t first) {
      for (size_t i = first; i < out.bytes / 2; i += 2) out.as<volatile uint16_t>()[i] = one;
    };
    {
      const std::jthread even(fill, 0);
      const std::jthread odd(fill, 1);
    }
    driver.flush(out);
    REQUIRE(driver.device_sees(out, one));
    driver.add(out, out, out, 2 << 20);
  }
  REQUIRE(mapping_count() < mappings + 100);
  Driver::free(out);
}

CASE(partial_flushes_and_invalidates) {
  Driver driver;
  const Block all = driver.allocate(1024);
  const Block in = all.at(0, 256);
  const Block out = all.at(256, 256);
  all.at(512, 512).fill(two);  // the CPU's own; never flushed
  for (int round = 0; round < 3; ++round) {
    in.fill(one);
    driver.flush(in.at(0, 101));
    driver.flush(in.at(101, 155));
    driver.add(in, in, out, 128);
    REQUIRE(in.holds(one) && all.at(512, 512).holds(two));
    driver.invalidate(out.at(0, 30));
    REQUIRE(out.at(0, 30).holds(two));
  }
  Driver::free(all);
}

CASE(double_buffering) {
  const Driver driver;
  const Block both = driver.input(1 << 16, one);
  const Block out = driver.allocate(1 << 16);
  driver.start_bypass(both, out, 1 << 15);
  both.at(1 << 16, 1 << 16).fill(two);
  driver.flush(both);
  driver.await(2);
  driver.invalidate(out);
  REQUIRE(out.holds(one));
  free_all({both, out});
}

CASE(scale_in_a_buffer) {
  const Driver driver;
  const Block x = driver.input(16, 0x57F0);  // 127
  const Block scale = driver.allocate(8);
  KdBypass request{0, 0, 0, 0, {x.address, nullptr, 16, 1, 1}, x.address, scale.as<float>()};
  REQUIRE(ioctl(driver.driver, 0x40484718, &request) == 0 && scale.holds(1.0F));
  driver.invalidate(scale);
  REQUIRE(scale.holds(1.0F));
  free_all({x, scale});
}

CASE(row_padding) {
  Driver driver;
  const Block x = driver.allocate(320);
  const Block out = driver.allocate(320);
  const Block wide = driver.allocate(640);
  for (size_t row = 0; row < 5; ++row) x.at(64 * row, 42).fill(one);
  driver.flush(x);
  driver.add(x, x, out, 21, 5);
  out.at(42, 22).fill<uint16_t>(0);
  driver.flush(out);
  for (const Block& padded : {x, out}) driver.bypass(padded, wide, 160, 1);
  driver.bypass(wide, x, 160, 2);
  for (size_t row = 0; row < 5; ++row) {
    driver.invalidate(x.at(64 * row, 42));
    REQUIRE(x.at(64 * row, 42).holds(two));
  }
  free_all({x, out, wide});
}

CASE(padding_of_many_narrow_rows) {
  constexpr size_t rows = 1001;
  Driver driver;
  const Block x = driver.input(16 * rows, one);
  const Block out = driver.input(16 * rows, one);
  driver.add(x, x, out, 3, rows);
  out.at(32 * 700 + 6, 26).fill(three);
  driver.flush(out.at(10, out.bytes - 10));
  driver.invalidate(out);
  for (size_t row = 0; row < rows; ++row) {
    REQUIRE(out.at(32 * row, 6).holds(two) &&
            out.at(32 * row + 6, 26).holds(row == 700 ? three : one));
  }
  free_all({x, out});
}

CASE(rounded_up_length) {
  Driver driver;
  const Block x = driver.allocate(224);
  x.at(0, 210).fill(one);
  driver.flush(x.at(0, 210));
  driver.bypass(x, x, 112);
  driver.invalidate(x.at(0, 210));
  REQUIRE(x.at(0, 210).holds(one));
  Driver::free(x);
}

CASE(every_bit_pattern_is_data) {
  Driver driver;
  const Block x = driver.allocate(2 << 16);
  for (int i = 0; i < 1 << 16; ++i) x.as<uint16_t>()[i] = i;
  driver.flush(x);
  driver.bypass(x, x, 1 << 16);
  Driver::free(x);
}

CASE(library_over_reads) {
  Driver driver;
  const std::string text(600, 'B');
  for (size_t length = 1; length < 300; length += 7) {
    const Block out = driver.result(1024);
    const Block part = out.at(3 * length, length + 1);
    driver.invalidate(part);
    std::memset(part.data, 'B', length);
    part.data[length] = 0;
    const volatile size_t n = length;
    std::array<char, 600> copy{};
    REQUIRE(std::strlen(part.data) == n && std::memchr(part.data, 'x', n) == nullptr);
    REQUIRE(std::memcmp(part.data, text.data(), n) == 0 && std::strchr(part.data, 'x') == nullptr);
    REQUIRE(std::strncmp(part.data, text.data(), n) == 0);
    REQUIRE(std::memcmp(std::memcpy(copy.data(), part.data, n), text.data(), n) == 0);
    Driver::free(out);
  }
}

CASE(system_calls_on_buffers) {
  Driver driver;
  constexpr ssize_t bytes = 1 << 20;
  FILE* file = std::tmpfile();
  const int fd = fileno(file);
  const std::string path = "/proc/self/fd/" + std::to_string(fd);
  const auto with_result = [&](auto use) {
    // The last page mixes the bytes that are used with some that are stale.
    const Block out = driver.result(bytes / 2 + 100);
    REQUIRE(std::fseek(file, 0, SEEK_SET) == 0);
    use(out.at(100, bytes));
    Driver::free(out);
  };
  const auto output = [&](auto write_out) {
    with_result([&](const Block& part) {
      driver.invalidate(part);
      REQUIRE(ftruncate(fd, 0) == 0 && write_out(part.data) && std::fflush(file) == 0);
      std::vector<uint16_t> saved(bytes / 2);
      REQUIRE(pread(fd, saved.data(), bytes, 0) == bytes && saved == std::vector(bytes / 2, three));
    });
  };
  output([&](char* data) { return write(fd, data, bytes) == bytes; });
  output([&](char* data) { return syscall(SYS_write, fd, data, bytes) == bytes; });
  output([&](char* data) { return pwrite(fd, data, bytes, 0) == bytes; });
  output([&](char* data) { return std::fwrite(data, 2, bytes / 2, file) == bytes / 2; });
  output([&](char* data) { return std::ofstream(path).write(data, bytes).flush().good(); });

  REQUIRE(pwrite(fd, std::vector(bytes / 2, one).data(), bytes, 0) == bytes);
  const auto input = [&](auto read_in) {
    with_result([&](const Block& part) {
      lseek(fd, 0, SEEK_SET);
      REQUIRE(read_in(part.data));
      driver.flush(part);
      REQUIRE(driver.device_sees(part, one) && driver.device_sees(part.at(bytes, 100), three));
    });
  };
  input([&](char* data) { return read(fd, data, bytes) == bytes; });
  input([&](char* data) { return syscall(SYS_read, fd, data, bytes) == bytes; });
  input([&](char* data) { return pread(fd, data, bytes, 0) == bytes; });
  input([&](char* data) { return std::fread(data, 4, bytes / 4, file) == bytes / 4; });
  input([&](char* data) { return std::ifstream(path).read(data, bytes).good(); });
  input([&](char* data) {
    const std::array<iovec, 2> parts{{{data, 100}, {data + 100, bytes - 100}}};
    return readv(fd, parts.data(), 2) == bytes;
  });
}

CASE(many_live_results) {
  Driver driver;
  const Block x = driver.input(16, one);
  std::vector<Block> results(40'000);
  for (Block& out : results) {
    out = driver.allocate(32);
    REQUIRE(out.data != nullptr && driver.add(x, x, out, 16) == 0);
  }
  REQUIRE(mapping_count() < 50'000);
  for (const Block& out : results) {
    driver.invalidate(out);
    REQUIRE(out.holds(two));
    Driver::free(out);
  }
  Driver::free(x);
}

// Random correct steps on one buffer, against a plain array of what each element must hold.
CASE(random_correct_steps) {
  Driver driver;
  std::mt19937 random(std::strtoul(arguments[2], nullptr, 10));
  constexpr size_t count = 12'000;
  const Block all = driver.input(count, 0);
  const Block source = driver.allocate(2 * count);
  std::vector<uint16_t> expected(count);
  for (int step = 0; step < 400; ++step) {
    const size_t first = random() % count;
    const size_t length = 1 + random() % std::min<size_t>(count - first, 2U << random() % 13);
    const Block part = all.at(2 * first, 2 * length);
    const auto value = static_cast<uint16_t>(random() % 3 * 0x400);
    const size_t row = 1 + random() % 40;
    const size_t pitch = (row + 15) / 16 * 16;
    switch (random() % 5) {
      case 0:
        part.fill(value);
        driver.flush(part);
        std::fill_n(&expected[first], length, value);
        break;
      case 1:
        source.fill(value);
        driver.flush(source);
        driver.add(source, source, part, row, length / pitch);
        for (size_t i = 0; i < length / pitch * pitch; ++i) {
          if (i % pitch < row) expected[first + i] = value == 0 ? 0 : value + 0x400;
        }
        break;
      case 2:
        driver.flush(part);
        break;
      default:
        driver.invalidate(part);
        REQUIRE(std::memcmp(part.data, &expected[first], part.bytes) == 0);
    }
  }
  free_all({all, source});
}

// One thread sets an operation up and another starts it, in turns.
CASE(threads_hand_an_operation_over) {
  const Driver driver;
  const std::array inputs{driver.input(64, one), driver.input(64, two)};
  const auto set_up = [&](const Block& x) {
    driver[0x408] = x.address;
    driver[0x410] = x.address;
    driver[0x418] = 64;
  };
  const auto start = [&] {
    driver[0x400] = 0;
    driver.await(2);
  };
  set_up(inputs[0]);
  std::thread(start).join();
  std::thread(set_up, inputs[1]).join();
  start();
  free_all({inputs[0], inputs[1]});
}
