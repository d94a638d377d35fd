// The kernel's side of some device nodes. The board has already checked what Linux checks before it
// calls a driver, such as the descriptor's access mode.
#pragma once

#include <cerrno>
#include <cstdint>
#include <memory>
#include <span>

#include "sim/board/device/cpu_accesses.h"

namespace presil::fpga {

// `node` is an index in link::Link::nodes; the caller's request has the rest of the open file. A
// `long` is a system call's result, or -errno.
class KernelDriver {
 public:
  // What mmap leads to: a buffer, registers, or an error.
  struct Mappable {
    Buffer* buffer = nullptr;
    Registers* registers = nullptr;
    int error = 0;
    std::uint64_t offset = 0;  // of the first byte, in the buffer or among the registers
    bool is_uncached = false;
  };

  virtual ~KernelDriver() = default;

  virtual long open(std::uint16_t node) = 0;
  virtual Mappable mmap(std::uint16_t node, std::uint64_t length, std::uint64_t offset) = 0;
  // CpuAccesses reads the argument, and writes results.
  virtual long ioctl(std::uint16_t node, std::uint32_t request, std::uint64_t argument) = 0;
  virtual long read(std::uint16_t node, std::uint64_t address, std::uint64_t length) = 0;
  virtual long write(std::uint16_t node, std::span<const std::byte> bytes) = 0;
  virtual long poll(std::uint16_t node, std::uint32_t events) = 0;  // gives those that are ready

  // A result of the latest call could not be copied to that address. Gives the call's new result.
  virtual long on_bad_pointer(std::uint64_t /*address*/) { return -EFAULT; }
  // The caller is about to exit.
  virtual void on_exit() {}
};

}  // namespace presil::fpga
