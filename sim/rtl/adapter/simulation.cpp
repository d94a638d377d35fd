#include "sim/rtl/adapter/simulation.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "sim/session/reporter.h"

namespace presil::rtl {
namespace {

// A device may never be destroyed, since the program's own destructors can still use it. This is
// made as presil's code loads, so it is destroyed after those have run.
struct EndAtExit {
  ~EndAtExit() {
    for (Simulation* simulation : live) simulation->end();
  }

  std::vector<Simulation*> live;
} end_at_exit;

}  // namespace

Simulation::Simulation(const Plugin& plugin, std::uint64_t seed, std::uint64_t period_ps,
                       bool starts_random)
    : report_at_end([](const Finding& finding) { Reporter::instance().report(finding); }),
      design_(plugin, seed, period_ps, starts_random),
      period_ps_(period_ps) {
  end_at_exit.live.push_back(this);
}

Simulation::~Simulation() {
  end();
  std::erase(end_at_exit.live, this);
}

void Simulation::configure(const Settings& settings, const std::vector<WaveTap::Label>& labels) {
  keeps_digests = settings.digests;
  coverage_folder = settings.rtl.coverage_folder;
  if (settings.waves.file.empty()) return;
  const auto index_of = [&](std::string_view name) {
    return std::ranges::find(labels, name, &WaveTap::Label::name) - labels.begin();
  };
  operation_label_ = index_of("operation");
  cycle_label_ = index_of("cycle");
  tap_ = std::make_unique<WaveTap>(design_, settings, labels);
}

// What comes before the first operation, such as the reset, counts as part of it.
WaveTap* Simulation::switch_tracing(std::uint64_t operation, bool wanted) {
  tracing_ = wanted && tap_->operations.holds(std::max<std::uint64_t>(operation, 1));
  tap_->trace(tracing_);
  if (!tracing_) return nullptr;
  tap_->set(operation_label_, operation);
  tap_->set(cycle_label_, 0);
  return tap_.get();
}

void Simulation::restart_count() { earlier_cycles_ += std::exchange(cycle_, 0); }

std::string Simulation::when(std::uint64_t cycle, std::uint64_t origin) const {
  return fmt::format("cycle {} ({})", cycle - origin, time_of(cycle));
}

std::string Simulation::time_of(std::uint64_t cycle) const {
  const std::uint64_t ps = (earlier_cycles_ + cycle + 1) * period_ps_;
  return fmt::format("{} ns", static_cast<double>(ps) / 1000);
}

// Writing the coverage is slow, so it is done ever more rarely.
void Simulation::checkpoint() {
  design_.flush();
  if (std::has_single_bit(++checkpoints_)) design_.save_coverage(coverage_folder);
}

void Simulation::end() {
  const char* const why = was_reset_ && !stopped_ ? design_.finish() : nullptr;
  stop();
  if (why == nullptr) return;
  Finding finding = stop_of_design(why);
  finding.message = "RTL, at exit: " + finding.message;
  report_at_end(finding);
}

Finding Simulation::stop_of_design(const char* why) {
  return {
      .kind = Kind::protocol, .rule = why, .message = fmt::format("the design stopped at {}", why)};
}

void Simulation::throw_stop(const char* why) { throw FinalFinding(stop_of_design(why)); }

void Simulation::stop_with(Finding finding, const std::string& context) {
  stop();
  finding.message = "RTL, " + context + ": " + finding.message;
  throw FinalFinding(std::move(finding));
}

void Simulation::stop() {
  stopped_ = true;
  design_.flush();
  design_.save_coverage(coverage_folder);
}

}  // namespace presil::rtl
