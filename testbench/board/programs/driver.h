// A bare driver for the tests, which checks nothing and shares nothing with the host runtime.
#pragma once

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstring>

#include "cases.h"

inline constexpr const char* driver_node = "/dev/fpgadrv0";
inline constexpr const char* memory_node = "/dev/fpgamem0";
inline constexpr off_t register_offset = 0x8000'0000;
inline constexpr off_t memory_offset = 0x2000'0000;
inline constexpr int read_write = PROT_READ | PROT_WRITE;
inline constexpr uint16_t one = 0x3C00;
inline constexpr uint16_t two = 0x4000;
inline constexpr uint16_t three = 0x4200;

struct Block {
  char* data = nullptr;
  uint64_t address = 0;  // as the device is given it
  size_t bytes = 0;

  [[nodiscard]] Block at(size_t offset, size_t length) const {
    return {data + offset, address + offset, length};
  }
  template <typename T>
  [[nodiscard]] T* as() const {
    return reinterpret_cast<T*>(data);
  }
  template <typename T>
  void fill(T value) const {
    for (size_t i = 0; i < bytes / sizeof(T); ++i) as<volatile T>()[i] = value;
  }
  template <typename T>
  [[nodiscard]] bool holds(T value) const {
    for (size_t i = 0; i < bytes / sizeof(T); ++i) {
      if (as<volatile T>()[i] != value) return false;
    }
    return true;
  }
};

struct KdImage {
  uint64_t data;
  float* scale;
  uint32_t channels, width, height, pad_width, pad_height;
};
struct KdBypass {
  uint32_t input_type, output_type, input_layout, output_layout;
  KdImage image;
  uint64_t output;
  float* scale;
};
struct KdAdd {
  bool relu;
  uint32_t const0, const1;
  KdImage x, y;
  uint64_t output;
  float* scale;
};

// Speaks KD where there is no memory node, else v1 and v2.
struct Driver {
  int driver = open(driver_node, O_RDWR);
  int memory = open(memory_node, O_RDWR);
  bool kd = memory < 0;
  volatile uint64_t* registers = nullptr;
  std::array<float, 2> scale{};

  Driver() {
    REQUIRE(driver >= 0);
    if (kd) {
      memory = driver;
      return;
    }
    void* page = mmap(nullptr, 4096, read_write, MAP_SHARED, driver, register_offset);
    REQUIRE(page != MAP_FAILED);
    registers = static_cast<uint64_t*>(page);
  }

  [[nodiscard]] volatile uint64_t& operator[](uint32_t offset) const {
    return registers[offset / 8];
  }

  [[nodiscard]] Block adopt(void* data, size_t bytes) const {
    if (data == MAP_FAILED) return {};
    std::array<uint64_t, 2> pair{reinterpret_cast<uint64_t>(data), 0};
    REQUIRE(kd || ioctl(memory, 0xC010460F, pair.data()) == 0);
    return {static_cast<char*>(data), pair[kd ? 0 : 1], bytes};
  }
  [[nodiscard]] Block allocate(size_t bytes) const {
    return adopt(mmap(nullptr, bytes, read_write, MAP_SHARED, memory, kd ? 0 : memory_offset),
                 bytes);
  }
  // Allocated, filled with fp16 values and flushed.
  [[nodiscard]] Block input(size_t count, uint16_t value) const {
    const Block block = allocate(2 * count);
    block.fill(value);
    flush(block);
    return block;
  }
  static void free(const Block& block) { REQUIRE(munmap(block.data, block.bytes) == 0); }

  int cache(unsigned long number, const Block& block) const {
    std::array<uint64_t, 2> pair{block.address - (kd ? 0 : memory_offset), block.bytes};
    return ioctl(memory, (kd ? 0x40104700 : 0x40104600) | number, pair.data());
  }
  int flush(const Block& block) const { return cache(0x0D, block); }
  int invalidate(const Block& block) const { return cache(0x0C, block); }

  void await(uint64_t interrupt) const {
    while (registers[0] != interrupt) {
    }
  }

  // Mode 0 is fp16 to fp16, and 1 fp16 to fp32.
  void start_bypass(const Block& from, const Block& to, uint64_t count, uint64_t mode = 0) const {
    (*this)[0x080] = 0;
    (*this)[0x408] = from.address;
    (*this)[0x410] = to.address;
    (*this)[0x418] = count;
    (*this)[0x400] = mode;
  }
  int bypass(const Block& from, const Block& to, uint32_t count, uint32_t mode = 0) {
    if (kd) {
      KdBypass request{mode / 2,   mode % 2,    0, 0, {from.address, nullptr, count, 1, 1},
                       to.address, scale.data()};
      return ioctl(driver, 0x40484718, &request);
    }
    start_bypass(from, to, count, mode);
    await(2);
    return 0;
  }

  // x + y over `height` rows of `row` values, at a pitch of `row` rounded up to 16.
  void start_add(const Block& x, const Block& y, const Block& out, uint64_t row,
                 uint64_t height = 1) const {
    (*this)[0x080] = 0;
    (*this)[0xF08] = x.address;
    (*this)[0xF10] = y.address;
    (*this)[0xF18] = out.address;
    (*this)[0xF20] = row * height;
    (*this)[0xF28] = uint64_t{one} << 32 | one;
    (*this)[0xF30] = row << 32 | 1 << 16 | height;
    (*this)[0xF38] = (row + 15) / 16 * 16;
    (*this)[0xF00] = 0;
  }
  int add(const Block& x, const Block& y, const Block& out, uint32_t row, uint32_t height = 1) {
    if (kd) {
      KdAdd request{false,
                    one,
                    one,
                    {x.address, nullptr, row, 1, height},
                    {y.address, nullptr, row, 1, height},
                    out.address,
                    scale.data()};
      return ioctl(driver, 0x40704717, &request);
    }
    start_add(x, y, out, row, height);
    await(8);
    return 0;
  }

  // A new buffer that the device has filled with 3.0, and that is not invalidated.
  Block result(size_t count) {
    const Block x = input(count, one);
    const Block y = input(count, two);
    const Block out = allocate(2 * count);
    add(x, y, out, count);
    free(x);
    free(y);
    return out;
  }

  // What the device sees of a block.
  bool device_sees(const Block& block, uint16_t value) {
    const Block copy = allocate(block.bytes);
    bypass(block, copy, block.bytes / 2);
    invalidate(copy);
    const bool same = copy.holds(value);
    free(copy);
    return same;
  }

  void check_an_add() {
    const Block out = result(64);
    invalidate(out);
    REQUIRE(out.holds(three));
    free(out);
  }
};
