#include "sim/board/checks/addresses.h"

namespace presil::fpga {
namespace {

Range offsets(std::uint64_t begin, std::uint64_t bytes) {
  return {begin, begin + std::min(bytes, ~begin)};
}

}  // namespace

std::optional<Finding> address_problem(const BufferMap& buffers, std::uint64_t address,
                                       std::uint64_t bytes,
                                       const std::function<std::string()>& action) {
  if (bytes == 0) return std::nullopt;
  BufferMap::Live live = buffers.find(address);
  const BufferMap::Freed* freed = nullptr;
  if (live.buffer == nullptr) {
    freed = buffers.find_freed(address);
    // An address in the gap after a buffer most likely came from that buffer.
    const BufferMap::Live before = buffers.find(address - page_bytes);
    if (before.buffer != nullptr &&
        (freed == nullptr || freed->allocation.number < before.buffer->allocation().number)) {
      live = {before.buffer, before.offset + page_bytes};
    }
  }
  if (live.buffer != nullptr) {
    const Allocation& allocation = live.buffer->allocation();
    const Range range = offsets(live.offset, bytes);
    if (range.end <= allocation.bytes) return std::nullopt;
    return Finding{
        .kind = Kind::out_of_bounds,
        .message = fmt::format("{} {} of {}, {} past its end", action(), bytes_text(range),
                               allocation.name(), range.end - allocation.bytes),
        .fix = "check the length, and allocate for row padding and rounded-up lengths",
        .others = allocation.label.empty() ? std::vector{allocated(allocation)}
                                           : std::vector<RelatedLocation>()};
  }
  if (freed != nullptr) {
    const Allocation& allocation = freed->allocation;
    const bool by_munmap = freed->freed.thread().process != 0;
    const char* when = by_munmap ? "" : " when the last process that had it ended";
    const Range range = offsets(address - freed->base, bytes);
    return Finding{.kind = Kind::use_after_free,
                   .message = fmt::format("{} {} of {}, which has been freed", action(),
                                          bytes_text(range), allocation.name()),
                   .fix = "free the buffer after its last use",
                   .others = {freed->freed.labelled(
                                  fmt::format("buffer {} was freed{}", allocation.number, when)),
                              allocated(allocation)}};
  }
  const bool physical = buffers.space() == Space::physical;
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
  if (in == out && !operation.layer) return std::nullopt;
  Range shared;
  in.for_each(out.extent, [&](Range row) {
    out.for_each(row,
                 [&](Range run) { shared = {shared.empty() ? run.begin : shared.begin, run.end}; });
  });
  if (shared.empty()) return std::nullopt;
  return Finding{
      .kind = Kind::bad_address,
      .rule = "overlap",
      .message = fmt::format("the {} and the {} of {} {}overlap, in {} of {}", input.name,
                             operation.output.name, name_of(operation), in == out ? "" : "partly ",
                             bytes_text(shared), buffer.allocation().name()),
      .fix = operation.layer ? "use separate ranges: this engine cannot work in place"
                             : "use separate ranges, or exactly the same range to work in place",
      .others = {allocated(buffer.allocation())}};
}

}  // namespace presil::fpga
