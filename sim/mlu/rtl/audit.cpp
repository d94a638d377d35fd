#include "sim/mlu/rtl/audit.h"

#include <fmt/core.h>

namespace presil::rtl {

std::vector<Finding> audit_accesses(const VectorHarness& harness, const Window& dst,
                                    const VectorHarness::Result& result, bool is_in_lockstep) {
  std::vector<Finding> findings;
  const auto add = [&](Kind kind, const char* rule, std::string message) {
    findings.push_back({.kind = kind, .rule = rule, .message = std::move(message)});
  };
  if (const auto& read = result.stray_read) {
    add(Kind::out_of_bounds, "stray read",
        fmt::format("the RTL read the line at {:#x}, which holds no source, in {}", read->address,
                    harness.simulation.when(read->cycle)));
  }
  if (const auto& write = result.stray_write) {
    const bool before = write->address < dst.begin;
    add(is_in_lockstep ? Kind::mismatch : Kind::out_of_bounds, "stray write",
        fmt::format("the RTL wrote to {:#x}, {} bytes {}, in {}", write->address,
                    before ? dst.begin - write->address : write->address - dst.end,
                    before ? "before the destination" : "past the destination's end",
                    harness.simulation.when(write->cycle)));
  }
  if (result.bytes_written < dst.end - dst.begin) {
    add(is_in_lockstep ? Kind::mismatch : Kind::protocol, "missing write",
        fmt::format("the RTL ended the instruction with {} of {} bytes written",
                    result.bytes_written, dst.end - dst.begin));
  }
  return findings;
}

Lockstep::WhenWritten times_of_writes(const VectorHarness& harness, const Window& dst) {
  return [&harness, &dst](std::size_t offset) {
    const auto cycle = harness.cycle_of_write(dst.begin + offset);
    return cycle ? "written in " + harness.simulation.when(*cycle) : "which the RTL did not write";
  };
}

}  // namespace presil::rtl
