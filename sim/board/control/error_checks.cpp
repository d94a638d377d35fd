// Error responses on the memory port. The operation must still end, HARDWARE_STATUS must say so,
// and the next operation must be right.
#include <fmt/core.h>

#include "sim/board/control/checks.h"

namespace presil::fpga::control {
namespace {

using rtl::Response;

constexpr auto place_names = std::to_array<std::string_view>({"source", "x", "y", "output"});
constexpr auto part_names = std::to_array<std::string_view>({"start", "middle", "end"});

// A byte of the operand, and not of its rows' padding.
std::uint64_t address_in(Bench& bench, const Job& job, ErrorPlace place, ErrorPart part) {
  const ModeInfo& mode = info(job.function.mode);
  const unsigned size = size_of(place == ErrorPlace::output ? mode.output : mode.input);
  std::uint64_t start = job.x;
  if (place == ErrorPlace::y) start = job.y;
  if (place == ErrorPlace::output) start = job.out;
  if (part == ErrorPart::start) return start;
  if (part == ErrorPart::end) return start + (job.elements() * size) - 1;
  const std::uint64_t row = bench.random() % job.rows.count;
  const std::uint64_t column = bench.random() % job.rows.width;
  return start + ((row * job.rows.pitch + column) * size);
}

}  // namespace

void check_errors(Bench& bench, ErrorPlace place, ErrorPart part) {
  Engine engine = place == ErrorPlace::source ? Engine::bypass : Engine::ew_add;
  if (place == ErrorPlace::output) engine = bench.any_engine();
  for (const Response response : {Response::slave_error, Response::decode_error}) {
    // It is long enough for several bursts.
    const Job job = bench.draw_job(engine, 280, 400);
    bench.memory().plan({.address = address_in(bench, job, place, part),
                         .is_in_write = place == ErrorPlace::output,
                         .response = response});
    bench.run(job);
    bench.check_register(offset_of("HARDWARE_STATUS"));  // a read does not clear it
    if (!bench.memory().has_planned_fault()) {
      bench.coverage.hit(
          "errors",
          fmt::format("{} at the {} of {}", response == Response::slave_error ? "SLVERR" : "DECERR",
                      part_names.at(static_cast<std::size_t>(part)),
                      place_names.at(static_cast<std::size_t>(place))));
    }
    bench.run(bench.draw_job(bench.any_engine(), 1, 16));
    if (place == ErrorPlace::output) engine = other_than(engine);
  }
}

// The status is that of the operation that has ended last.
void check_errors_in_overlap(Bench& bench) {
  for (const bool fails_first : {true, false}) {
    const Job first = bench.draw_job(bench.any_engine(), 16, 64);
    const Job second = bench.draw_job(other_than(engine_of(first)), 1, 16);
    const Job& failing = fails_first ? first : second;
    const bool is_in_write = bench.random() % 2 == 0;
    bench.memory().plan({is_in_write ? failing.out : failing.x, is_in_write});
    bench.program(second);
    bench.program(first);
    bench.command(first);
    bench.command(second);
    bench.finish();
    if (bench.memory().has_planned_fault()) continue;
    bench.coverage.hit(
        "errors", fails_first ? "in the first of two commands" : "in the second of two commands");
  }
  bench.run(bench.draw_job(bench.any_engine(), 1, 16));
}

}  // namespace presil::fpga::control
