// A reset in the middle of work must leave nothing of it behind.
#include "sim/board/control/checks.h"

namespace presil::fpga::control {
namespace {

// Long enough for a command that the reset has missed to reach the memory port.
constexpr std::uint64_t idle_cycles = 16;

// The scale and the other engine's registers then hold something for the reset to clear.
Job program_after_other_work(Bench& bench, Engine engine) {
  bench.run(bench.draw_job(other_than(engine), 8, 16));
  scramble_registers(bench, info(other_than(engine)).block);
  Job job = bench.draw_job(engine, 200, 400);
  job.restarts_scale = false;
  bench.program(job);
  return job;
}

// The operation afterwards does not restart the scale, since the reset should have.
void reset_and_check(Bench& bench) {
  bench.reset();
  bench.pass(idle_cycles);
  bench.check_all_registers();
  Job job = bench.draw_job(bench.any_engine(), 1, 64);
  job.restarts_scale = false;
  bench.run(job);
}

void check_reset_during(Bench& bench, Engine engine, Phase phase) {
  bench.command(program_after_other_work(bench, engine), promptly);
  const std::string_view reached = enter_phase(bench, phase);
  reset_and_check(bench);
  if (!reached.empty()) bench.cover("resets", engine, reached);
}

void check_reset_with_other_waiting(Bench& bench, Engine engine) {
  const Job first = bench.draw_job(engine, 200, 400);
  const Job second = bench.draw_job(other_than(engine), 1, 64);
  bench.program(second);
  bench.program(first);
  bench.command(first);
  bench.command(second, promptly);
  bench.pass(4 + bench.random() % 16);
  if (bench.phase() != Phase::ended) bench.cover("resets", engine, "with the other engine waiting");
  reset_and_check(bench);
}

void check_reset_with_results_unread(Bench& bench, Engine engine) {
  const Job job = bench.draw_job(engine, 1, 64);
  bench.memory().plan({.address = job.x});
  bench.program(job);
  bench.command(job);
  bench.wait_for(Phase::ended);
  bench.cover("resets", engine, "with an interrupt and an error unread");
  reset_and_check(bench);
}

}  // namespace

void check_resets(Bench& bench) {
  for (const Engine engine : {Engine::bypass, Engine::ew_add}) {
    for (const Phase phase :
         {Phase::before_first_read, Phase::reading, Phase::writing, Phase::after_last_response}) {
      check_reset_during(bench, engine, phase);
    }
    check_reset_with_other_waiting(bench, engine);
    check_reset_with_results_unread(bench, engine);
  }
}

}  // namespace presil::fpga::control
