#include "sim/mlu/runtime/journal.h"

#include "models/boards/catalog.h"
#include "sim/session/located.h"
#include "traces/events/hash.h"

namespace presil::mlu {

static_assert(event::Span::cluster_width == JobShape::cluster_width);

Journal::Journal(const Chip& chip, Reporter& reporter)
    : chip_(chip),
      reporter_(reporter),
      wanted_(reporter.settings().events),
      wants_spans_(reporter.settings().spans) {}

void Journal::open() {
  if (!reporter_.open_events()) return;
  sites_.clear();
  const Settings& settings = reporter_.settings();
  const BoardSource board = settings.board.text.empty() ? find_board(chip_.name) : settings.board;
  reporter_.send_board("mlu", chip_.name, board.text, Costs(chip_.timing).cycles(1));
}

SpanListener* Journal::begin(const Launch& launch, const Placement& placement) {
  if (!wanted_) return nullptr;
  open();
  placement_ = placement;
  reporter_.send(event::Launch{placement.start, ++operations_, launch.kernel->name, launch.x,
                               launch.y, launch.z, std::uint64_t(launch.shape.clusters)});
  return wants_spans_ ? this : nullptr;
}

void Journal::end(const Outcome& outcome, Picoseconds time, std::uint64_t pins) {
  if (!wanted_) return;
  const double peak = static_cast<double>(outcome.duration) * chip_.timing.dram_gb_per_s / 1000;
  reporter_.send(event::Return{time, outcome.duration, outcome.dram_bytes, std::uint64_t(peak),
                               std::uint64_t(chip_.clusters) * cores_per_cluster, outcome.stopped,
                               pins});
}

void Journal::copy(cnrt::Driver::Path path, std::span<const std::byte> bytes, Interval interval) {
  if (!wanted_) return;
  open();
  reporter_.send(event::Copy{interval.start, interval.end - interval.start, ++operations_,
                             event::Copy::Path(path), bytes.size(),
                             hash_bytes(bytes.data(), bytes.size())});
}

std::uint64_t Journal::site_of(const Origin& origin) {
  const auto [entry, added] = sites_.try_emplace({origin.address, origin.builtin}, sites_.size());
  if (added) {
    const Frame frame = locate_in_this_process(origin.address).value_or(Frame());
    reporter_.send(event::Site{origin.builtin != nullptr ? origin.builtin->name : event::Text(), "",
                               frame.module, frame.offset});
  }
  return entry->second;
}

void Journal::on_span(const Span& span) {
  constexpr int width = JobShape::cluster_width;
  const int core = placement_.clusters[span.core / width] * width + span.core % width;
  const bool is_task = span.lane == Lane::task;
  reporter_.send(event::Span{placement_.start + span.start, span.end - span.start,
                             std::uint64_t(core), event::Span::Lane(span.lane),
                             is_task ? 0 : site_of(span.origin), span.origin.amount,
                             span.dram_bytes});
}

}  // namespace presil::mlu
