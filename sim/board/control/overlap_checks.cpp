// Commands and register writes for one engine while the other runs.
#include <fmt/core.h>

#include "sim/board/control/checks.h"

namespace presil::fpga::control {
namespace {

// Indexed by Phase.
constexpr auto phase_names = std::to_array<std::string_view>(
    {"before the first read", "while reading", "while writing", "after the last response", ""});

// Both interrupts are read together, or each as it comes.
void finish_both(Bench& bench) {
  if (bench.random() % 2 == 0) bench.wait_for_last_output();
  bench.finish();
}

}  // namespace

std::string_view enter_phase(Bench& bench, Phase phase) {
  bench.wait_for(phase);
  if (phase == Phase::after_last_response || phase == Phase::writing) {
    const std::uint64_t more_cycles = bench.random() % 24;
    for (std::uint64_t i = 0; i < more_cycles && bench.phase() == phase; ++i) bench.pass(1);
  }
  return phase_names.at(static_cast<std::size_t>(bench.phase()));
}

void check_command_during(Bench& bench, Engine engine, Phase phase) {
  const Job first = bench.draw_job(engine, 128, 400);
  const Job second = bench.draw_job(other_than(engine), 1, 64);
  // The command comes before the second job's writes could, so they go first.
  bench.program(second);
  bench.program(first);
  bench.command(first, promptly);
  const std::string_view reached = enter_phase(bench, phase);
  bench.command(second, promptly);
  finish_both(bench);
  if (!reached.empty()) bench.cover("overlaps", engine, fmt::format("other command {}", reached));
}

void check_commands_around_end(Bench& bench, Engine engine) {
  constexpr std::uint64_t cycles_before_line = rtl::FpgaDesign::max_cycles_of_line_delay + 4;
  const Job second = bench.draw_job(other_than(engine), 1, 4);
  bench.program(second);
  TimedJob first(bench, engine);
  bool came_before = false;
  bool came_after = false;
  for (std::uint64_t back = 0; back <= cycles_before_line; ++back) {
    bench.pass_until(first.command() - back);
    (bench.phase() == Phase::ended ? came_after : came_before) = true;
    bench.command(second, promptly);
    bench.finish();
  }
  if (came_before && came_after) {
    bench.cover("overlaps", engine, "other command in each cycle around the end");
  }
}

// The running engine must have taken its parameters at its command, the shared ones too.
void check_writes_during(Bench& bench, Engine engine) {
  struct Case {
    bool restarts_scale;
    bool waits_for_end;  // between the other engine's parameters and its command
  };
  for (const auto [restarts_scale, waits_for_end] :
       {Case{true, false}, {false, false}, {true, true}}) {
    const Job first = bench.draw_job(engine, 400, 800);
    Job second = bench.draw_job(other_than(engine), 1, 64);
    second.restarts_scale = restarts_scale;
    bench.program(first);
    bench.command(first);
    scramble_registers(bench, Block::shared);
    scramble_registers(bench, info(other_than(engine)).block);
    bench.check_register(offset_of("ACTIVATION"));
    bench.program(second);
    if (bench.phase() != Phase::ended) bench.cover("overlaps", engine, "other registers written");
    if (waits_for_end) bench.wait_for(Phase::ended);
    bench.command(second);
    scramble_registers(bench, Block::shared);
    bench.check_all_registers();
    bench.finish();
  }
}

// Each engine gets its next command as soon as it has ended, so the other is always waiting.
void check_alternating_commands(Bench& bench) {
  constexpr int commands = 6;
  Engine engine = bench.any_engine();
  for (int i = 0; i < commands; ++i) {
    const Job job = bench.draw_job(engine, 64, 300);
    bench.program(job);
    bench.command(job);
    if (bench.unread_operations() == rtl_engines.size()) {
      bench.wait_for(Phase::ended);
      bench.poll();
    }
    engine = other_than(engine);
  }
  bench.finish();
}

}  // namespace presil::fpga::control
