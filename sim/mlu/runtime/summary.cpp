#include "sim/mlu/runtime/summary.h"

#include <unistd.h>

#include <cmath>
#include <cstdlib>

#include "host/mlu/cnrt/runtime.h"
#include "sim/mlu/checks/host_side.h"
#include "util/os/error.h"
#include "util/os/units.h"

namespace presil::mlu {
namespace {

Summary* summary = nullptr;

}  // namespace

// Registered as the library loads, so that it runs after the program's own handlers.
const int Summary::registered_ = on_exit(at_exit, nullptr);

Summary::Summary(const Chip& chip, Reporter& reporter)
    : chip_(chip), reporter_(reporter), process_(getpid()) {
  summary = this;
}

void Summary::add(const Launch& launch, const Outcome& outcome, std::uint32_t dropped_records) {
  const std::string_view name = launch.kernel->name;
  const auto counter = [&](std::string_view field) -> Reporter::Counter& {
    return reporter_.counter("operations", name, field);
  };
  auto found = row_index_.find(name);
  if (found == row_index_.end()) {
    found = row_index_.emplace(name, rows_.size()).first;
    rows_.push_back({std::string(name), 0, 0, false, counter("count"), counter("cycles"),
                     counter("ns"), counter("tasks"), counter("dram_bytes")});
  }
  Row& row = rows_[found->second];
  ++row.launches;
  ++row.count;
  row.ns += (row.time + outcome.duration) / 1000 - row.time / 1000;
  row.time += outcome.duration;
  row.stopped |= outcome.stopped;
  row.cycles += std::llround(static_cast<double>(outcome.duration) * chip_.timing.clock_mhz / 1e6);
  row.tasks += std::uint64_t{launch.x} * launch.y * launch.z;
  row.dram_bytes += outcome.dram_bytes;
  if (dropped_records == 0) return;
  counter("printf_dropped") += dropped_records;
  fmt::print(stderr,
             "presil: {} printf records of {} were dropped: the buffer of {} KiB was full "
             "(limits.printf_kib in the board file)\n",
             dropped_records, name, chip_.printf_bytes >> 10);
}

void Summary::reach(Picoseconds time) {
  if (time <= reached_) return;
  reporter_.simulated_ns() += time / 1000 - reached_ / 1000;
  reached_ = time;
}

void Summary::print() const {
  const char* const quiet = std::getenv("PRESIL_QUIET");
  if (rows_.empty() || (quiet != nullptr && *quiet != '\0' && *quiet != '0')) return;
  std::fflush(stdout);
  std::string text = fmt::format("presil: estimated time on {} ({}):\n", chip_.name,
                                 reporter_.settings().check ? "checked" : "not checked");
  for (const Row& row : rows_) {
    text +=
        fmt::format("{:>12}  {}, {} launch{}{}\n", duration_text(row.time), row.name, row.launches,
                    row.launches == 1 ? "" : "es", row.stopped ? ", stopped early" : "");
  }
  text += fmt::format("{:>12}  in all, with launches and copies\n", duration_text(reached_));
  std::fputs((text + reporter_.closing_line()).c_str(), stderr);
}

void Summary::at_exit(int status, void*) {
  if (summary == nullptr || summary->process_ != getpid()) return;
  const cnrt::Call call;
  // A program that exits with an error has not had the chance to free.
  if (status == 0) report_leaks();
  summary->print();
  if (status == 0 && !summary->reporter_.under_run() && summary->reporter_.any_error()) {
    std::exit(exit_after_finding);  // glibc goes on with the remaining handlers
  }
}

}  // namespace presil::mlu
