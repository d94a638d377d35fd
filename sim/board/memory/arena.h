// The host memory behind the board's buffers. A buffer has one slot, which is the same range of
// offsets in two views: the CPU's, which the run's processes map too, and the device's.
#pragma once

#include <cstddef>
#include <optional>

#include "sim/board/link/link.h"
#include "sim/board/memory/range.h"
#include "util/os/files.h"
#include "util/os/shared_segment.h"

namespace presil::fpga {

class Arena {
 public:
  // The first `window_bytes` never hold memory. There each process puts its mappings of registers,
  // and of buffers that it may map more than once. Throws Error.
  Arena(std::uint64_t window_bytes, std::uint64_t buffer_bytes);
  ~Arena();
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  [[nodiscard]] Range for_buffers() const { return {window_bytes_, bytes_}; }
  [[nodiscard]] link::Arena description() const;

  [[nodiscard]] std::byte* cpu_view(Range slot) const { return cpu_ + slot.begin; }
  [[nodiscard]] std::byte* device_view(Range slot) const { return device_ + slot.begin; }

  // Gives both views their pages, which hold zeros; and takes them back.
  void populate(Range slot) const;
  void discard(Range slot) const;

 private:
  void share_cpu_view();

  std::uint64_t window_bytes_;
  std::uint64_t bytes_;
  std::byte* cpu_;
  std::byte* device_;
  Descriptor file_;
  std::optional<SharedSegment> segment_;  // in the file's place, where `ulimit -f` forbids that
};

}  // namespace presil::fpga
