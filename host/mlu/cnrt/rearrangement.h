// A copy of equal runs of bytes, with strides in any number of dimensions on each side.
#pragma once

#include <cstddef>
#include <vector>

namespace presil::cnrt {

struct Rearrangement {
  struct Dimension {
    std::size_t count;
    std::size_t to_stride;    // bytes
    std::size_t from_stride;  // bytes; 0 repeats the source
  };

  std::byte* to;
  const std::byte* from;
  std::size_t run_bytes;
  std::vector<Dimension> dimensions;  // the outermost first; no count is 0

  // The bytes that it writes.
  [[nodiscard]] std::size_t bytes() const {
    std::size_t total = run_bytes;
    for (const Dimension& dimension : dimensions) total *= dimension.count;
    return total;
  }

  // The distance from the first byte of each side to the end of its last run.
  [[nodiscard]] std::size_t to_extent() const { return extent(&Dimension::to_stride); }
  [[nodiscard]] std::size_t from_extent() const { return extent(&Dimension::from_stride); }

  // Calls visit(to, from) for each run.
  template <typename Visit>
  void for_each_run(const Visit& visit) const {
    visit_from(0, to, from, visit);
  }

 private:
  [[nodiscard]] std::size_t extent(std::size_t Dimension::* stride) const {
    std::size_t end = run_bytes;
    for (const Dimension& dimension : dimensions) end += (dimension.count - 1) * dimension.*stride;
    return end;
  }

  template <typename Visit>
  void visit_from(std::size_t level, std::byte* target, const std::byte* source,
                  const Visit& visit) const {
    if (level == dimensions.size()) return visit(target, source);
    const Dimension& dimension = dimensions[level];
    for (std::size_t i = 0; i < dimension.count; ++i) {
      visit_from(level + 1, target + i * dimension.to_stride, source + i * dimension.from_stride,
                 visit);
    }
  }
};

}  // namespace presil::cnrt
