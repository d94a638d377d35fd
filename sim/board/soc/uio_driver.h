// Linux's uio_pdrv_genirq, for /dev/uioN. A `long` is a system call's result, or -errno.
#pragma once

#include <unordered_map>

#include "sim/board/drivers/kernel_driver.h"
#include "sim/board/soc/register_bus.h"

namespace presil::soc_board {

using Mappable = fpga::KernelDriver::Mappable;

class UioDriver {
 public:
  UioDriver(Soc& soc, fpga::CpuAccesses& cpu, RegisterBus& bus, Waits& waits);

  long open(std::size_t device);
  Mappable mmap(std::size_t device, std::uint64_t length, std::uint64_t offset);
  long read(std::size_t device, std::uint64_t address, std::uint64_t length);
  // `bytes` is as much of that length as could be read from the program.
  long write(std::size_t device, std::span<const std::byte> bytes, std::uint64_t length);
  long poll(std::size_t device, std::uint32_t events);

  // Brings each `event` in sysfs up to date.
  void publish();

 private:
  struct State {
    std::uint32_t shown_count = 0;
    std::uint32_t unmasks_while_high = 0;  // in a row
  };

  [[nodiscard]] bool has_interrupt(std::size_t device) const;
  std::uint32_t& seen_count() { return seen_counts_[soc_.caller().request().file.serial]; }
  void unmask(std::size_t device);

  Soc& soc_;
  fpga::CpuAccesses& cpu_;
  RegisterBus& bus_;
  Waits& waits_;
  std::vector<State> states_;
  std::unordered_map<std::uint64_t, std::uint32_t> seen_counts_;  // of each open file
};

}  // namespace presil::soc_board
