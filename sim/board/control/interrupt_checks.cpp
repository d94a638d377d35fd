// Reads of INTERRUPT that meet the end of an operation, or a command.
#include "sim/board/control/checks.h"

namespace presil::fpga::control {
namespace {

// Polls go from a little after the line's rise back to where they no longer see the bit.
constexpr std::uint64_t cycles_after_end = 1;
constexpr std::uint64_t polls_before_bit = 4;
constexpr std::uint64_t max_aimed_polls = 32;
constexpr std::uint32_t short_latency = 2;

// Runs the job once for each cycle, with one poll in that cycle. `prepare` comes before each run.
// Returns whether the polls have fallen on both sides of the end.
bool poll_each_cycle(Bench& bench, TimedJob& job, Engine engine,
                     const std::function<void()>& prepare) {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  for (std::uint64_t back = 0; back < max_aimed_polls && misses < polls_before_bit; ++back) {
    prepare();
    bench.pass_until(job.command() + cycles_after_end - back);
    const bool has_bit = (bench.poll(promptly) & info(engine).interrupt_bit) != 0;
    ++(has_bit ? hits : misses);
    if (!has_bit) bench.wait_for(Phase::ended);
    bench.finish();
  }
  return hits != 0 && misses == polls_before_bit;
}

}  // namespace

TimedJob::TimedJob(Bench& bench, Engine engine)
    : bench_(bench), job_(bench.draw_job(engine, 1, 4)), timing_key_(bench.random()) {
  bench.program(job_);
  const std::uint64_t commanded = command();
  bench.wait_for(Phase::ended);
  cycles_ = bench.cycle() - commanded;
  bench.finish();
}

std::uint64_t TimedJob::command() {
  bench_.restart_timing(short_latency, timing_key_);
  const std::uint64_t commanded = bench_.cycle();
  bench_.command(job_, promptly);
  return commanded + cycles_;
}

void check_polls(Bench& bench, Engine engine) {
  TimedJob job(bench, engine);
  if (poll_each_cycle(bench, job, engine, [] {})) {
    bench.cover("polls", engine, "each cycle around the end");
  }
}

void check_polls_with_bit_unread(Bench& bench, Engine engine) {
  TimedJob other(bench, other_than(engine));
  TimedJob job(bench, engine);
  const auto leave_other_unread = [&] {
    other.command();
    bench.wait_for(Phase::ended);
  };
  if (poll_each_cycle(bench, job, engine, leave_other_unread)) {
    bench.cover("polls", engine, "each cycle around the end with a bit unread");
  }
}

// One bit cannot tell two ends apart, so memory is too slow for the second to come before the poll.
void check_command_with_bit_unread(Bench& bench, Engine engine) {
  constexpr std::uint32_t long_latency = 64;
  Job job = bench.draw_job(engine, 1, 16);
  while (job.out == job.x) job = bench.draw_job(engine, 1, 16);
  bench.program(job);
  bench.command(job);
  bench.wait_for(Phase::ended);
  bench.restart_timing(long_latency, bench.random());
  bench.command(job, promptly);
  bench.pass(8);
  bench.poll(promptly);
  bench.finish();
  bench.cover("polls", engine, "commanded again with its bit unread");
}

}  // namespace presil::fpga::control
