// Compares a buffer's two views. A chunk of a large buffer that is compared again and again, as
// weights are, gets a digest, so that later comparisons read one view.
#pragma once

#include <cstddef>
#include <vector>

#include "sim/board/memory/range.h"

namespace presil::fpga {

class ViewDigests {
 public:
  explicit ViewDigests(std::uint64_t buffer_bytes);

  void device_changed(Range range);
  // `cpu` and `device` point at the buffer's first byte.
  bool same(Range range, const std::byte* cpu, const std::byte* device);

 private:
  struct Chunk {
    int comparisons = 0;       // since the device's view changed
    std::uint64_t digest = 0;  // of that view, from the second on
  };
  std::vector<Chunk> chunks_;
};

}  // namespace presil::fpga
