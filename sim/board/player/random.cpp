// Constrained-random operations, as a driver would command them, and control checks between them.
#include <unistd.h>

#include "sim/board/control/plan.h"
#include "sim/board/player/player.h"
#include "sim/board/stimulus/layer_job.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/units.h"

namespace presil::fpga {
namespace {

constexpr std::uint64_t one_empty_in = 32;

struct Drawn {
  std::vector<RegisterWrite> writes;
  bool restarts_scale;
};

Drawn draw_layer(stimulus::Random& random, Player& player, Interface interface,
                 std::uint64_t max_elements) {
  const stimulus::LayerJob job = stimulus::random_layer(random, interface, max_elements);
  stimulus::fill_inputs(random, job, player.memory().at(memory_base));
  return {writes_of(job), job.restarts_scale};
}

// Goldens depend on each draw and its order.
Drawn draw(stimulus::Random& random, Player& player, Interface interface,
           std::uint64_t max_elements) {
  stimulus::Job job = stimulus::random_job(random, interface, 1, max_elements);
  const ModeInfo& mode = info(job.function.mode);
  if (random() % one_empty_in == 0 && mode.inputs == 1) job.rows = {0, 0, 1};
  stimulus::fill_random(random, mode.input, {player.memory().at(job.x), job.in_bytes()});
  if (mode.inputs == 2) {
    stimulus::fill_random(random, mode.input, {player.memory().at(job.y), job.in_bytes()});
  }
  return {writes_of(job, interface), job.restarts_scale};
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
    const bool is_layer = settings.random.has_layers && random() % 2 == 0;
    const Drawn job =
        (is_layer ? draw_layer : draw)(random, player, params.interface, max_elements);
    if (settings.random.checks_control && control::is_due(checks, i + 1, job.restarts_scale)) {
      player.check_control({.operation = i + 1, .seed = settings.seed, .index = checks});
      ++checks;
    }
    for (const RegisterWrite& access : job.writes) {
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
