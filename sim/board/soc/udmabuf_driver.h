// The u-dma-buf module, for each buffer's node and its attributes. A `long` is a system call's
// result, or -errno.
#pragma once

#include "sim/board/soc/description/nodes.h"
#include "sim/board/soc/uio_driver.h"

namespace presil::soc_board {

class UdmabufDriver {
 public:
  UdmabufDriver(Soc& soc, fpga::CpuAccesses& cpu);

  Mappable mmap(std::size_t buffer, std::uint64_t length, std::uint64_t offset);
  long ioctl(std::size_t buffer, std::uint32_t request, std::uint64_t argument);
  // Gives 0 on success.
  long set(std::size_t buffer, Attribute attribute, std::string_view text, const Origin& origin);

  // Brings the attributes in sysfs up to date.
  void publish();

 private:
  struct SyncArgument;

  long sync(std::size_t buffer, bool for_device, std::uint64_t command, const Origin& origin);
  long set_sync(std::size_t buffer, const SyncArgument& argument);
  [[nodiscard]] std::filesystem::path folder_of(std::size_t buffer) const;
  [[nodiscard]] long reject(const Origin& origin, std::string message) const;
  template <typename Value>
  long give(std::uint64_t address, const Value& value);
  template <typename Value>
  std::optional<Value> take();

  Soc& soc_;
  fpga::CpuAccesses& cpu_;
  std::vector<SyncSettings> settings_;
  std::vector<SyncSettings> shown_;
  bool has_changed_ = false;
};

}  // namespace presil::soc_board
