#include "traces/timeline/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "util/os/json_text.h"
#include "util/os/units.h"

namespace presil {
namespace {

using Lane = event::Span::Lane;

constexpr std::size_t lines_printed = 6;
constexpr auto lanes = static_cast<std::size_t>(Lane::count);

}  // namespace

void Profile::take(const event::Event& event) {
  std::visit(event::Overload{[&](const event::Board&) {
                               sites_.clear();
                               running_ = nullptr;
                             },
                             [&](const event::Site& site) { sites_.emplace_back(site); },
                             [&](const event::Launch& launch) { begin(launch); },
                             [&](const event::Span& span) { add(span); },
                             [&](const event::Return& done) { end(done); }, [](const auto&) {}},
             event);
}

void Profile::begin(const event::Launch& launch) {
  Kernel*& kernel = by_name_[std::string(launch.kernel)];
  if (kernel == nullptr) kernel = &kernels_.emplace_back(Kernel{std::string(launch.kernel)});
  if (std::exchange(running_, kernel) != kernel) lines_.clear();
  cores_.clear();
}

void Profile::add(const event::Span& span) {
  Kernel& kernel = *running_;
  const bool computes = !event::is_memory_core(span.core);
  if (span.lane == Lane::task && computes) {
    kernel.task_time += span.duration;
    cores_.insert(span.core);
  }
  if (span.lane == Lane::compute) kernel.vector_time += span.duration;
  if (span.lane == Lane::barrier && computes) kernel.barrier_time += span.duration;
  // A wait is for work that has a line of its own, and a memory core is meant to idle.
  if (span.lane == Lane::task || span.lane == Lane::wait) return;
  if (span.lane == Lane::barrier && !computes) return;

  lines_.resize(sites_.size() * lanes);
  Line*& line = lines_.at(span.site * lanes + static_cast<std::size_t>(span.lane));
  if (line == nullptr) {
    const event::Place& place = sites_[span.site];
    const std::string key =
        fmt::format("{} {} {}", place.where(true), place.doing(span.lane), name_of(span.lane));
    line = &kernel.lines.try_emplace(key, Line{place, span.lane}).first->second;
  }
  line->time += span.duration;
  ++line->calls;
}

void Profile::end(const event::Return& done) {
  Kernel& kernel = *running_;
  ++kernel.launches;
  kernel.time += done.duration;
  kernel.dram_bytes += done.dram_bytes;
  kernel.dram_peak_bytes += done.dram_peak_bytes;
  kernel.cores = std::max<Number>(kernel.cores, cores_.size());
  kernel.chip_cores = done.chip_cores;
}

std::vector<const Profile::Line*> Profile::Kernel::costliest() const {
  std::vector<const Line*> sorted;
  sorted.reserve(lines.size());
  for (const auto& [key, line] : lines) sorted.push_back(&line);
  std::ranges::sort(sorted, std::greater(), [](const Line* it) {
    return std::tie(it->time, it->place.line, it->place.builtin, it->lane);
  });
  return sorted;
}

event::Number Profile::Kernel::line_time() const {
  Number sum = 0;
  for (const auto& [key, line] : lines) sum += line.time;
  return sum;
}

std::string Profile::text() const {
  std::string text;
  const auto say = std::back_inserter(text);
  for (const Kernel& kernel : kernels_) {
    const Number time = kernel.time;
    fmt::format_to(say, "presil: profile of {}: {} in {}, on {} of {}\n", kernel.name,
                   duration_text(kernel.time), counted(kernel.launches, "launch"), kernel.cores,
                   counted(kernel.chip_cores, "core"));
    fmt::format_to(say, "  DRAM         {:5.1f}% of its peak ({:.1f} of {:.1f} GB/s)\n",
                   100 * share(kernel.dram_bytes, kernel.dram_peak_bytes),
                   1000 * share(kernel.dram_bytes, time),
                   1000 * share(kernel.dram_peak_bytes, time));
    fmt::format_to(say, "  vector units {:5.1f}% of the chip's peak\n",
                   100 * share(kernel.vector_time, time * kernel.chip_cores));
    fmt::format_to(say, "  barriers     {:5.1f}% of the tasks' time\n",
                   100 * share(kernel.barrier_time, kernel.task_time));
    std::vector<const Line*> lines = kernel.costliest();
    lines.resize(std::min(lines.size(), lines_printed));
    if (!lines.empty()) text += "  costliest lines, summed over cores:\n";
    for (const Line* line : lines) {
      const bool scalar = line->lane == Lane::scalar;
      fmt::format_to(say, "    {:5.1f}% {:>10}  {:<7}  {}\n",
                     100 * share(line->time, kernel.line_time()), duration_text(line->time),
                     name_of(line->lane),
                     scalar ? "up to " + line->place.where(false)
                            : fmt::format("{}  {}, {}", line->place.where(false),
                                          line->place.builtin, counted(line->calls, "call")));
    }
  }
  return text;
}

std::string Profile::json() const {
  std::string text = "[";
  const auto say = std::back_inserter(text);
  for (const Kernel& kernel : kernels_) {
    fmt::format_to(say,
                   R"({}{{"kernel":{},"launches":{},"ns":{},"cores":{},"dram_use":{},)"
                   R"("vector_use":{},"barrier_share":{},"barrier_ns":{},"lines":[)",
                   text.ends_with('[') ? "" : ",", json_text(kernel.name), kernel.launches,
                   kernel.time / 1000, kernel.cores,
                   share(kernel.dram_bytes, kernel.dram_peak_bytes),
                   share(kernel.vector_time, kernel.time * kernel.chip_cores),
                   share(kernel.barrier_time, kernel.task_time), kernel.barrier_time / 1000);
    for (const Line* line : kernel.costliest()) {
      fmt::format_to(say, R"({}{{"file":{},"line":{},"stream":"{}","name":{},"ns":{},"calls":{}}})",
                     text.ends_with('[') ? "" : ",", json_text(line->place.file), line->place.line,
                     name_of(line->lane), json_text(line->place.doing(line->lane)),
                     line->time / 1000, line->calls);
    }
    text += "]}";
  }
  return text + "]";
}

}  // namespace presil
