// Constrained-random operations, as a driver would command them, and control checks between them.
#include <unistd.h>

#include "sim/board/control/plan.h"
#include "sim/board/player/player.h"
#include "sim/board/stimulus/job.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/units.h"

namespace presil::fpga {
namespace {

constexpr std::uint64_t one_empty_in = 32;

// Goldens depend on each draw and its order.
stimulus::Job draw(stimulus::Random& random, Player& player, Interface interface,
                   std::uint64_t max_elements) {
  stimulus::Job job = stimulus::random_job(random, interface, 1, max_elements);
  const ModeInfo& mode = info(job.function.mode);
  if (random() % one_empty_in == 0 && mode.inputs == 1) job.rows = {0, 0, 1};
  stimulus::fill_random(random, mode.input, {player.memory().at(job.x), job.in_bytes()});
  if (mode.inputs == 2) {
    stimulus::fill_random(random, mode.input, {player.memory().at(job.y), job.in_bytes()});
  }
  return job;
}

}  // namespace

void play_random(const Params& params, Reporter& reporter) {
  const Settings& settings = reporter.settings();
  const std::uint64_t count = settings.random.count;
  const std::uint64_t max_elements = settings.random.max_elements;
  const std::uint64_t bytes = stimulus::memory_for(max_elements) / page_bytes * page_bytes;
  if (bytes > params.memory_bytes) {
    throw Error("--elements {} needs {} MiB, and board {} has {}", max_elements, (bytes >> 20) + 1,
                params.name, params.memory_bytes >> 20);
  }
  stimulus::Random random(settings.seed);
  Player player(params, reporter, false);
  const auto take_an_access = [&] {
    player.move_clock(player.now_ps() + params.register_ns * 1000);
  };
  std::uint64_t all_cycles = 0;
  std::uint64_t checks = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    const stimulus::Job job = draw(random, player, params.interface, max_elements);
    if (settings.random.checks_control && control::is_due(checks, i + 1, job.restarts_scale)) {
      player.check_control({.operation = i + 1, .seed = settings.seed, .index = checks});
      ++checks;
    }
    for (const RegisterWrite& access : writes_of(job, params.interface)) {
      take_an_access();
      player.write(access);
    }
    player.start(params.memory_latency_cycles, {{memory_base, bytes}});
    player.complete(player.finish());
    all_cycles += player.cycles();
    player.move_clock(player.now_ps() + (player.cycles() * params.period_ps()));
    for (const std::uint32_t offset : {offset_of("INTERRUPT"), offset_of("SCALE_PARAMETER")}) {
      take_an_access();
      player.read(offset, 8);
    }
  }
  write_all(STDERR_FILENO, fmt::format("presil: ran {} on {}, from seed {}; {} cycles\n",
                                       counted(count, "random operation"), name_of(settings.engine),
                                       settings.seed, all_cycles));
}

}  // namespace presil::fpga
