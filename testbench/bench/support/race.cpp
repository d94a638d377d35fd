#include "testbench/bench/support/race.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <limits>

namespace presil::bench {
namespace {

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

double seconds_each(const std::function<void()>& work, int calls) {
  const double start = now();
  for (int i = 0; i < calls; ++i) work();
  return (now() - start) / calls;
}

std::string duration(double seconds) {
  if (seconds < 1e-6) return fmt::format("{:.1f} ns", seconds * 1e9);
  if (seconds < 1e-3) return fmt::format("{:.2f} us", seconds * 1e6);
  if (seconds < 1) return fmt::format("{:.2f} ms", seconds * 1e3);
  return fmt::format("{:.2f} s", seconds);
}

}  // namespace

std::vector<double> race(const std::vector<std::function<void()>>& contestants,
                         double budget_seconds) {
  std::vector<double> best(contestants.size(), std::numeric_limits<double>::infinity());
  const double end = now() + budget_seconds;
  for (int round = 0; round < 3 || now() < end; ++round) {
    for (std::size_t i = 0; i < contestants.size(); ++i) {
      double seconds = seconds_each(contestants[i], 1);
      if (seconds < 0.05) {
        const double calls = std::ceil(200e-6 / std::max(std::min(seconds, best[i]), 1e-8));
        seconds = seconds_each(contestants[i], static_cast<int>(calls));
      }
      best[i] = std::min(best[i], seconds);
    }
  }
  return best;
}

void table(std::string_view title, std::string_view baseline_name) {
  fmt::print("\n{}\n\n| {:<44} | {:>10} | {:>14} | {:>6} | {:<11} |\n", title, "Case", "presil",
             baseline_name, "Ratio", "Target");
  fmt::print("|{0:-<46}|{0:-<11}:|{0:-<15}:|{0:-<7}:|{0:-<13}|\n", "");
}

void row(std::string_view name, double presil_seconds, double baseline_seconds, double target) {
  const double ratio = baseline_seconds / presil_seconds;
  const std::string verdict =
      target == 0 ? "" : fmt::format("{:.2f} {}", target, ratio >= target ? "met" : "MISSED");
  fmt::print("| {:<44} | {:>10} | {:>14} | {:>6.{}f} | {:<11} |\n", name, duration(presil_seconds),
             duration(baseline_seconds), ratio, ratio < 0.1 ? 3 : 2, verdict);
  std::fflush(stdout);
}

}  // namespace presil::bench
