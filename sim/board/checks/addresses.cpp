#include "sim/board/checks/addresses.h"

namespace presil::fpga {
namespace {

Range offsets(Space space, const Allocation& allocation, std::uint64_t address,
              std::uint64_t bytes) {
  const std::uint64_t begin = address - allocation.in(space).begin;
  return {begin, begin + std::min(bytes, ~begin)};
}

}  // namespace

std::optional<Finding> address_problem(const BufferTable& buffers, Space space,
                                       std::uint64_t address, std::uint64_t bytes,
                                       const std::function<std::string()>& action) {
  if (bytes == 0) return std::nullopt;
  const Buffer* buffer = buffers.find(space, address);
  const Allocation* freed = buffer == nullptr ? buffers.find_freed(space, address) : nullptr;
  // An address in the gap after a buffer most likely came from that buffer.
  if (const Buffer* before =
          buffer == nullptr ? buffers.find(space, address - page_bytes) : nullptr;
      before != nullptr && (freed == nullptr || freed->number < before->allocation().number)) {
    buffer = before;
  }
  if (buffer != nullptr) {
    const Allocation& allocation = buffer->allocation();
    const Range range = offsets(space, allocation, address, bytes);
    if (range.end <= allocation.bytes) return std::nullopt;
    return Finding{
        .kind = Kind::out_of_bounds,
        .message = fmt::format("{} {} of {}, {} past its end", action(), bytes_text(range),
                               allocation.name(), range.end - allocation.bytes),
        .fix = "check the length, and allocate for row padding and rounded-up lengths",
        .others = {allocated(allocation)}};
  }
  if (freed != nullptr) {
    return Finding{
        .kind = Kind::use_after_free,
        .message = fmt::format("{} {} of {}, which has been freed", action(),
                               bytes_text(offsets(space, *freed, address, bytes)), freed->name()),
        .fix = "free the buffer after its last use",
        .others = {{fmt::format("buffer {} was freed", freed->number), freed->freed},
                   allocated(*freed)}};
  }
  const bool physical = space == Space::physical;
  return Finding{
      .kind = Kind::bad_address,
      .message = fmt::format("{} {}{}address {:#x}, which is in no device buffer", action(),
                             bytes == 1 ? "" : fmt::format("{} bytes at ", bytes),
                             physical ? "physical " : "", address),
      .fix = physical && address == 0
                 ? "the driver's look-up of a physical address failed: give it the start of a live "
                   "device buffer"
             : physical ? "pass the physical address that VM2PHY gives for a device buffer"
                        : "pass memory that was mapped from the device, not heap or stack"};
}

std::optional<Finding> overlap_problem(const Buffer& buffer, const Operation& operation,
                                       const Operand& input) {
  const std::uint64_t origin = buffer.allocation().physical.begin;
  const Strided in = rows_of(input, origin);
  const Strided out = rows_of(operation.output, origin);
  if (in == out) return std::nullopt;
  Range shared;
  in.for_each(out.extent, [&](Range row) {
    out.for_each(row,
                 [&](Range run) { shared = {shared.empty() ? run.begin : shared.begin, run.end}; });
  });
  if (shared.empty()) return std::nullopt;
  return Finding{.kind = Kind::bad_address,
                 .rule = "overlap",
                 .message = fmt::format("the {} and the {} of {} partly overlap, in {} of {}",
                                        input.name, operation.output.name, name_of(operation),
                                        bytes_text(shared), buffer.allocation().name()),
                 .fix = "use separate ranges, or exactly the same range to work in place",
                 .others = {allocated(buffer.allocation())}};
}

}  // namespace presil::fpga
