// Sends the device's launches, copies and instruction streams as events, if the run wants them.
#pragma once

#include <map>
#include <span>
#include <utility>

#include "sim/mlu/runtime/schedule.h"
#include "sim/session/reporter.h"

namespace presil::mlu {

class Journal final : private SpanListener {
 public:
  Journal(const Chip& chip, Reporter& reporter);

  // Returns the listener for the launch, or null if no one wants its spans.
  SpanListener* begin(const Launch& launch, const Placement& placement);
  // `pins` is a digest of the RTL's pins during the launch, or 0.
  void end(const Outcome& outcome, Picoseconds time, std::uint64_t pins = 0);

  // `bytes` are the destination's, after the copy.
  void copy(cnrt::Driver::Path path, std::span<const std::byte> bytes, Interval interval);

 private:
  void on_span(const Span& span) override;
  void open();
  std::uint64_t site_of(const Origin& origin);

  const Chip& chip_;
  Reporter& reporter_;
  bool wanted_;
  bool wants_spans_;
  Placement placement_;
  std::uint64_t operations_ = 0;
  std::map<std::pair<std::uintptr_t, const Builtin*>, std::uint64_t> sites_;
};

}  // namespace presil::mlu
