// Finds bytes that nobody wrote. The CPU's stores are not traced, so a new buffer is filled with a
// pattern, and what still holds it was never written.
#pragma once

#include <optional>

#include "sim/board/memory/buffer.h"

namespace presil::fpga {

class Unwritten {
 public:
  // Fills both views.
  explicit Unwritten(Buffer& buffer);

  // An output's row padding counts as written too: it is carried along and never a finding.
  void device_wrote(Range extent) { unknown_.subtract(interval_of(extent)); }

  // The first unwritten run among an input's elements. Where the engine cannot know the rows,
  // `row_alignment` is their alignment in elements, and a run that looks like their padding passes.
  std::optional<Range> first_in(const Strided& rows, std::uint32_t element_bytes,
                                std::uint32_t row_alignment);

 private:
  [[nodiscard]] Range next_run(Range within, std::uint32_t element_bytes) const;

  const std::byte* device_;
  std::uint64_t pattern_;
  IntervalSet unknown_;  // not yet known to be written
};

}  // namespace presil::fpga
