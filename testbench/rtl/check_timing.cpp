// The model's cycles against the RTL's, on random operations that no test and no calibration uses.
// Prints the errors, and draws them.
//   check_timing PLOT.svg
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "models/fpga/timing.h"
#include "testbench/rtl/rtl_rig.h"

namespace presil::fpga::test {
namespace {

constexpr std::size_t max_elements = 1 << 20;
constexpr std::array<std::uint32_t, 3> latencies{10, 40, 200};
constexpr std::array colours{"#0072b2", "#009e73", "#d55e00"};

struct Sample {
  double rtl;
  double model;
  double elements;
  std::size_t latency;  // an index
  bool wide;

  [[nodiscard]] double percent() const { return 100 * (model - rtl) / rtl; }
};

std::vector<Sample> measure() {
  std::vector<Sample> samples;
  Random random(0x71'316);
  for (int set = 0; set < 12; ++set) {
    const bool int8 = set / 6 == 1;
    const bool wide = set / 3 % 2 == 1;
    Params params = params_of(int8 ? Interface::v2_int8 : Interface::v2);
    params.dma.bus_bits = wide ? 256 : 128;
    params.memory_latency_cycles = latencies[set % 3];
    RtlRig<> rig(design(std::string(int8 ? "int8" : "fp16") + (wide ? "-256" : "")), params, {},
                 memory_for(max_elements) * 2);
    while (samples.size() < std::size_t(set + 1) * 1000 / 12) {
      const Job job = random_job(random, params.interface, 16, max_elements);
      rig.run(job);
      if (!rig.findings.empty()) throw std::runtime_error(rig.findings[0]);
      const auto model = cycles_of(rig.started.back(), params, params.memory_latency_cycles);
      samples.push_back({double(rig.cycles.back()), double(model),
                         double(job.rows.width * job.rows.count), std::size_t(set % 3), wide});
    }
  }
  return samples;
}

std::string text(double x, double y, std::string_view words, std::string_view anchor = "middle") {
  return fmt::format("<text x='{:.0f}' y='{:.0f}' text-anchor='{}'>{}</text>\n", x, y, anchor,
                     words);
}

std::string line(double x1, double y1, double x2, double y2, std::string_view colour = "#ddd") {
  return fmt::format("<path d='M{:.0f} {:.0f}L{:.0f} {:.0f}' stroke='{}'/>\n", x1, y1, x2, y2,
                     colour);
}

std::string mark(double x, double y, std::size_t latency, bool wide) {
  return fmt::format("<circle cx='{:.0f}' cy='{:.0f}' r='2' stroke='{}' fill='{}'/>\n", x, y,
                     colours[latency], wide ? "none" : colours[latency]);
}

// Two panels over the operation's size: the RTL's cycles, and the model's error.
std::string plot(const std::vector<Sample>& samples) {
  const auto x = [](double elements) { return 70 + (std::log10(elements) - 1) * 120; };
  const auto cycles_y = [](double cycles) { return 270 - (std::log10(cycles) - 1.5) * 52; };
  const auto error_y = [](double percent) { return 380 - std::clamp(percent, -2.5, 2.5) * 24; };
  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' width='720' height='490' font-family='sans-serif' "
      "font-size='12'>\n<rect width='720' height='490' fill='white'/>\n";
  const std::array powers{"", "10", "100", "1 k", "10 k", "100 k", "1 M"};
  for (int power = 1; power <= 6; ++power) {
    const double value = std::pow(10, power);
    svg += line(x(value), 30, x(value), 270) + line(x(value), 320, x(value), 440);
    svg += text(x(value), 458, powers[power]);
    if (power == 1) continue;
    svg += line(70, cycles_y(value), 690, cycles_y(value));
    svg += text(62, cycles_y(value) + 4, powers[power], "end");
  }
  for (int percent = -2; percent <= 2; ++percent) {
    svg +=
        line(70, error_y(percent), 690, error_y(percent), std::abs(percent) == 2 ? "#888" : "#ddd");
    svg += text(62, error_y(percent) + 4, fmt::format("{}%", percent), "end");
  }
  svg += text(70, 20, "RTL cycles", "start") + text(380, 480, "Elements in the operation");
  svg += text(70, 310, "Error of the model's cycles; the limit is 2%", "start");
  for (std::size_t i = 0; i < 2 * latencies.size(); ++i) {
    const double y = 50 + 15.0 * double(i);
    svg += mark(86, y, i / 2, i % 2 == 1);
    svg += text(96, y + 4, fmt::format("latency {}, {} bits", latencies[i / 2], 128 << i % 2),
                "start");
  }
  for (const Sample& s : samples) {
    svg += mark(x(s.elements), cycles_y(s.rtl), s.latency, s.wide);
    svg += mark(x(s.elements), error_y(s.percent()), s.latency, s.wide);
  }
  return svg + "</svg>\n";
}

}  // namespace
}  // namespace presil::fpga::test

int main(int argc, char** argv) {
  using namespace presil::fpga::test;
  const std::vector<Sample> samples = measure();
  double sum = 0;
  double worst = 0;
  int exact = 0;
  int outside = 0;
  for (const Sample& sample : samples) {
    const double error = std::abs(sample.percent());
    sum += error;
    worst = std::max(worst, error);
    exact += error == 0 ? 1 : 0;
    outside += error > 2 && std::abs(sample.model - sample.rtl) > 4 ? 1 : 0;
  }
  const double mean = sum / double(samples.size());
  fmt::print("{} operations, {} exact. Mean error {:.3f}% (limit 0.2%), worst {:.3f}% (limit 2%)\n",
             samples.size(), exact, mean, worst);
  if (argc > 1) presil::write_file(argv[1], plot(samples));
  return mean <= 0.2 && outside == 0 ? 0 : 1;
}
