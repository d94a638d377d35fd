// The phrases that findings share.
#pragma once

#include <fmt/core.h>

#include <functional>
#include <string>

#include "sim/board/memory/buffer.h"

namespace presil::fpga {

// Takes a finding; one without a stack gets that of the call in progress.
using Report = std::function<void(Finding)>;

inline std::string bytes_text(Range range) {
  return range.size() == 1 ? fmt::format("byte {}", range.begin)
                           : fmt::format("bytes {}..{}", range.begin, range.end - 1);
}

inline std::string name_of(const Operation& operation) {
  return fmt::format("operation {} ({})", operation.number, operation.name);
}

inline std::string name_of(const Operation& operation, const Operand& operand) {
  return fmt::format("operation {} ({}, {})", operation.number, operation.name, operand.name);
}

inline RelatedLocation allocated(const Allocation& allocation) {
  return allocation.allocated.labelled(fmt::format("buffer {} was allocated", allocation.number));
}

inline RelatedLocation started(const Job& job) {
  return job.started.labelled(name_of(job.operation) + " was started");
}

// For a rule, so that findings with different places do not fold. It is the same wherever the
// program was loaded.
inline std::uint64_t mark_of(const Origin& origin) {
  std::uint64_t mark = 0;
  for (const std::uintptr_t address : origin.stack())
    mark = mark * 1'000'003 + address % page_bytes;
  return mark;
}

// An operand as offsets from `origin`.
inline Strided rows_of(const Operand& operand, std::uint64_t origin) {
  return operand.strided(origin);
}

}  // namespace presil::fpga
