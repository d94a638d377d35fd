// mmap and munmap on the device nodes.
#pragma once

#include <vector>

#include "sim/board/device/board.h"

namespace presil::fpga {

class Mappings {
 public:
  explicit Mappings(Board& board);

  // Each returns -errno on failure.
  long map(bridge::Node node, const bridge::Mapping& mapping);
  long unmap(Range range);

  [[nodiscard]] bool owns(Range range) const;
  [[nodiscard]] bool is_register_page(std::uintptr_t address) const {
    return std::ranges::find(register_pages_, address / page_bytes * page_bytes) !=
           register_pages_.end();
  }

 private:
  long refuse(bridge::Node node, const bridge::Mapping& mapping);
  void cover(Range range);

  Board& board_;
  std::vector<std::uintptr_t> register_pages_;
  std::map<std::uint64_t, IntervalSet> partly_unmapped_;  // by buffer number: the pages still there
};

}  // namespace presil::fpga
