#include "traces/timeline/timeline.h"

#include <fmt/compile.h>

#include <algorithm>

#include "traces/bytes/sparse_bytes.h"
#include "traces/events/names.h"
#include "util/os/json_text.h"

namespace presil {
namespace {

using event::Number;
using Lane = event::Span::Lane;

constexpr Number groups_per_process = 10'000;
constexpr Number tracks_per_group = 100;
constexpr Number register_track = tracks_per_group - 1;

}  // namespace

Timeline::Timeline(const std::filesystem::path& path) : file_(path) {
  file_.write(R"({"displayTimeUnit":"ns","traceEvents":[)"
              "\n"
              R"({"ph":"M","name":"process_labels","pid":1,"args":{"labels":""}})");
}

void Timeline::take(const event::Event& event) {
  std::visit([this](const auto& it) { this->on(it); }, event);
}

Number Timeline::pid_of(Track track) const {
  return (processes_ - 1) * groups_per_process + track.group + 1;
}

void Timeline::declare(Track track, std::string_view name) {
  const auto first = declared_.lower_bound({track.group, 0});
  const bool new_group = first == declared_.end() || first->group != track.group;
  if (!declared_.insert(track).second) return;
  const Number pid = pid_of(track);
  if (new_group) {
    const std::string group = (processes_ > 1 ? fmt::format("process {}: ", processes_) : "") +
                              (track.group == 0 ? board_ : event::core_name(track.group - 1));
    file_.write(fmt::format(
        ",\n"
        R"({{"ph":"M","name":"process_name","pid":{0},"args":{{"name":{1}}}}},)"
        R"({{"ph":"M","name":"process_sort_index","pid":{0},"args":{{"sort_index":{0}}}}})",
        pid, json_text("[" + group + "]")));  // Perfetto writes the number after the name
  }
  file_.write(
      fmt::format(",\n"
                  R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})",
                  pid, pid * tracks_per_group + track.index, json_text(name)));
}

// Perfetto counts nanoseconds. Both ends are cut to them, so that neighbours do not overlap.
void Timeline::slice(Track track, Interval interval, std::string_view name,
                     std::string_view arguments) {
  const Number start = interval.start / 1000;
  const Number length = interval.end / 1000 - start;
  const Number pid = pid_of(track);
  text_.clear();
  fmt::format_to(
      std::back_inserter(text_),
      FMT_COMPILE(",\n"
                  R"({{"ph":"X","pid":{},"tid":{},"ts":{}.{:03},"dur":{}.{:03},"name":{},)"
                  R"("args":{{{}}}}})"),
      pid, pid * tracks_per_group + track.index, start / 1000, start % 1000, length / 1000,
      length % 1000, name, arguments);
  file_.write(text_);
}

// Operations that overlap in time get a further track of the same name.
void Timeline::operation(const std::string& track, Interval interval, std::string_view name,
                         std::string_view arguments) {
  auto row = std::ranges::find_if(
      rows_, [&](const auto& it) { return it.first == track && it.second <= interval.start; });
  if (row == rows_.end()) row = rows_.emplace(row, track, 0);
  row->second = interval.end;
  const Track place{0, std::min<Number>(row - rows_.begin(), register_track - 1)};
  declare(place, track);
  slice(place, interval, name, arguments);
}

void Timeline::close(Number time, const std::string& arguments) {
  const Open open = std::exchange(open_, {});
  if (open.track.empty()) return;
  operation(open.track, {open.start, std::max(open.start, time)}, open.name,
            open.arguments + "," + arguments);
}

void Timeline::close_lines() {
  while (!rises_.empty()) on(event::Line{latest_, rises_.begin()->first, false});
}

void Timeline::on(const event::Board& board) {
  close_lines();
  close(latest_, R"("unfinished":true)");
  ++processes_;
  board_ = fmt::format("board {}", board.name);
  declared_.clear();
  rows_.clear();
  sites_.clear();
  devices_.clear();
  latest_ = 0;
}

void Timeline::on(const event::End& /*end*/) {
  close_lines();
  close(latest_, R"("unfinished":true)");
  file_.write("\n]}\n");
  file_.commit();
}

void Timeline::access(std::string_view verb, event::Text name, Number time,
                      const std::string& value) {
  latest_ = time;
  if (++details_ > max_details) return;
  declare({0, register_track}, "registers");
  slice({0, register_track}, {time, time}, json_text(fmt::format("{} {}", verb, name)),
        fmt::format(R"("value":"{}")", value));
}

void Timeline::on(const event::Write& write) {
  access("write", write.name, write.time, fmt::format("{:#x}", write.value));
}

void Timeline::on(const event::Read& read) {
  access("read", read.name, read.time, fmt::format("{:#x}", read.value));
}

void Timeline::on(const event::Start& start) {
  open_ = {start.time, std::string(start.engine), json_text(start.function),
           fmt::format(R"("operation":{},"bytes_read":{},"bytes_written":{})", start.number,
                       start.x.layout.data_bytes() + start.y.layout.data_bytes() +
                           std::exchange(table_bytes_, 0),
                       start.output.layout.data_bytes())};
}

void Timeline::on(const event::Finish& finish) {
  close(finish.time, fmt::format(R"("cycles":{})", finish.cycles));
}

void Timeline::on(const event::Site& site) {
  sites_.push_back({json_text(site.builtin), json_text(event::Place(site).where(true))});
}

void Timeline::on(const event::Launch& launch) {
  open_ = {launch.time, "kernels", json_text(launch.kernel),
           fmt::format(R"("operation":{},"shape":"{}")", launch.number, shape_of(launch))};
}

void Timeline::on(const event::Span& span) {
  const Interval interval{span.time, span.time + span.duration};
  latest_ = std::max(latest_, interval.end);
  if (++details_ > max_details) return;
  const bool stalls = span.lane == Lane::wait || span.lane == Lane::barrier;
  const Lane lane = stalls ? Lane::scalar : span.lane;
  const Track track{span.core + 1, static_cast<Number>(lane)};
  if (!declared_.contains(track)) declare(track, lane == Lane::task ? "tasks" : name_of(lane));
  if (lane == Lane::task) {
    return slice(track, interval, open_.name, fmt::format(R"("task":{})", span.amount));
  }
  const Site& site = sites_.at(span.site);
  if (lane == Lane::scalar) {
    const std::string_view name = span.lane == Lane::scalar ? R"("scalar code")"
                                  : span.lane == Lane::wait ? R"("wait")"
                                                            : std::string_view(site.builtin);
    return slice(track, interval, name, R"("source":)" + site.source);
  }
  slice(track, interval, site.builtin,
        fmt::format(FMT_COMPILE(R"("source":{},"count":{},"dram_bytes":{})"), site.source,
                    span.amount, span.dram_bytes));
}

void Timeline::on(const event::Return& done) {
  close(done.time, fmt::format(R"("dram_bytes":{},"stopped":{})", done.dram_bytes, done.stopped));
}

void Timeline::on(const event::Copy& copy) {
  operation("copies", {copy.time, copy.time + copy.duration}, json_text(name_of(copy.path)),
            fmt::format(R"("operation":{},"bytes":{})", copy.number, copy.bytes));
}

void Timeline::on(const event::Begin& begin) {
  open_ = {begin.time, devices_.at(begin.device),
           json_text(fmt::format("operation {}", begin.number)),
           fmt::format(R"("operation":{})", begin.number)};
}

void Timeline::on(const event::Access& it) {
  access(it.writes ? "write" : "read", fmt::format("{}+{:#x}", devices_.at(it.device), it.offset),
         it.time, hex_of(it.bytes));
}

void Timeline::on(const event::Line& line) {
  latest_ = std::max(latest_, line.time);
  const auto rise = rises_.try_emplace(line.device, line.time).first;
  if (line.is_high) return;
  operation(devices_.at(line.device) + " interrupt",
            {rise->second, std::max(rise->second, line.time)}, R"("high")", "");
  rises_.erase(rise);
}

void Timeline::on(const event::Traffic& traffic) {
  operation(fmt::format("{}.{}", devices_.at(traffic.device), traffic.master),
            {traffic.time, traffic.time + traffic.duration}, R"("bursts")",
            fmt::format(R"("bytes_read":{},"bytes_written":{},"stall_cycles":{})",
                        traffic.bytes_read, traffic.bytes_written, traffic.stall_cycles));
}

void Timeline::on(const event::Done& done) {
  close(done.time, fmt::format(R"("cycles":{})", done.cycles));
}

}  // namespace presil
