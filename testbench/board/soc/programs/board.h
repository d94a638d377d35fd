// What a Linux driver does to reach the devices of designs/board.toml.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <fstream>
#include <string>

#include "../../programs/cases.h"

using Registers = volatile std::uint32_t*;

inline constexpr std::size_t page = 4096;

inline int open_node(const std::string& path, int flags = 0) {
  const int file = open(path.c_str(), O_RDWR | flags);
  REQUIRE(file >= 0);
  return file;
}

template <typename Item = std::uint32_t>
Item* map(int file, std::size_t bytes, off_t offset = 0) {
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
  REQUIRE(start != MAP_FAILED);
  return static_cast<Item*>(start);
}

inline std::string first_line(const std::string& path) {
  std::string line;
  REQUIRE(std::getline(std::ifstream(path), line));
  return line;
}

struct Buffer {
  static constexpr std::size_t bytes = 0x10'0000;

  explicit Buffer(int flags = 0) : file(open_node("/dev/udmabuf0", flags)) {}

  static std::string path_of(const std::string& attribute) {
    return "/sys/class/u-dma-buf/udmabuf0/" + attribute;
  }
  static void set(const std::string& attribute, std::uint64_t value = 1) {
    std::ofstream(path_of(attribute)) << value << '\n';
  }

  int file;
  std::uint32_t* words = map(file, bytes);
  std::uint32_t physical = std::stoul(first_line(path_of("phys_addr")), nullptr, 0);
};

struct Uio {
  explicit Uio(int number, int flags = 0)
      : file(open_node("/dev/uio" + std::to_string(number), flags)) {}

  [[nodiscard]] std::uint32_t wait() const {
    std::uint32_t count = 0;
    REQUIRE(read(file, &count, sizeof count) == sizeof count);
    return count;
  }

  void unmask() const {
    const std::uint32_t one = 1;
    REQUIRE(write(file, &one, sizeof one) == sizeof one);
  }

  int file;
  Registers registers = map(file, page);
};

struct Scaler : Uio {
  enum : std::uint8_t { control, status, source, destination, count, factor };

  explicit Scaler(int flags = 0) : Uio(0, flags) {}

  // By 5.
  void start(std::uint32_t from, std::uint32_t to, std::uint32_t words) const {
    registers[source] = from;
    registers[destination] = to;
    registers[count] = words;
    registers[factor] = 5;
    registers[control] = 1;
  }

  void poll_until_done() const {
    while ((registers[status] & 1) == 0) {
    }
    registers[status] = 1;
  }
};
