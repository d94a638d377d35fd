#include "sim/mlu/random/play.h"

#include <unistd.h>

#include <bit>

#include "sim/mlu/random/stream_driver.h"
#include "sim/mlu/runtime/chip_file.h"
#include "traces/events/hash.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/units.h"

namespace presil::rtl {
namespace {

constexpr std::uint64_t max_stream_length = 16;
constexpr std::uint64_t max_elements_in_stream = 300;
// In so few bytes, most instructions of a stream read what one just before them wrote.
constexpr std::uint64_t bytes_of_stream = 2048;

// A reset would hide a fault that builds up slowly, so resets come early, and then ever more
// rarely.
bool follows_resets(std::uint64_t operation) {
  return operation == 2 || (operation >= 1024 && std::has_single_bit(operation));
}

std::vector<Call> draw_operation(Random& random, RandomCalls& calls, std::uint64_t max_elements) {
  const bool is_stream = random() % 2 == 0;
  if (is_stream) max_elements = std::min(max_elements, max_elements_in_stream);
  calls.keep_within(random, bytes_of_stream + (is_stream ? 0 : 16 * max_elements));
  std::vector<Call> drawn(is_stream ? 2 + (random() % (max_stream_length - 1)) : 1);
  for (Call& call : drawn) {
    call = calls.random_call(random, static_cast<std::int64_t>(max_elements));
    RandomCalls::fill_sources(random, call);
  }
  return drawn;
}

// A result may overlap its sources, so it is put in its place afterwards.
std::uint64_t run_all_on_model(const RandomCalls& calls, std::span<const Call> stream) {
  std::uint64_t cycles = 0;
  std::vector<std::byte> result;
  for (const Call& call : stream) {
    result.resize(call.encoded.dst.bytes);
    mlu::Arguments aside = call.arguments;
    aside.dst = mlu::word(result.data());
    run_on_model(calls.bound(call), aside);
    std::ranges::copy(result, mlu::as(call.encoded.dst.begin));
    cycles += calls.model_cycles(call);
  }
  return cycles;
}

}  // namespace

void play_random_instructions(Reporter& reporter) {
  const Settings& settings = reporter.settings();
  RandomCalls calls(mlu::read_chip(settings.board), RandomCalls::Builtins::of_this_chip);
  if (calls.chip.nram_bytes < bytes_of_stream) {
    throw Error("random needs {} bytes of NRAM, and {} has {}", bytes_of_stream, calls.chip.name,
                calls.chip.nram_bytes);
  }
  VectorCoverage coverage(calls, reporter);
  std::optional<StreamDriver> driver;
  if (settings.engine != EngineKind::model) driver.emplace(calls, coverage, reporter);
  const std::uint64_t period_ps = mlu::Costs(calls.chip.timing).cycles(1);
  const auto send = [&](const event::Event& event) {
    if (!settings.events) return;
    if (reporter.open_events()) {
      reporter.send_board("mlu", calls.chip.name, settings.board.text, period_ps);
    }
    reporter.send(event);
  };
  Reporter::Counter& operations = reporter.counter("operations", "vector", "count");
  Reporter::Counter& all_cycles = reporter.counter("operations", "vector", "cycles");

  Random random(settings.seed);
  std::uint64_t result_bytes = 0;
  std::uint64_t result_digest = 0;
  for (std::uint64_t number = 1; number <= settings.random.count; ++number) {
    if (driver) driver->begin_operation(number);
    if (driver && settings.random.checks_control && follows_resets(number)) driver->check_resets();
    const std::vector<Call> stream = draw_operation(random, calls, settings.random.max_elements);
    const std::string name =
        stream.size() == 1 ? stream[0].builtin->name : counted(stream.size(), "instruction");
    send(event::Launch{all_cycles * period_ps, number, name, 1, 1, 1});
    ++operations;
    const std::uint64_t cycles = driver ? driver->run(stream) : run_all_on_model(calls, stream);
    all_cycles += cycles;
    send(event::Return{.time = all_cycles * period_ps,
                       .duration = cycles * period_ps,
                       .chip_cores = 1,
                       .pins = driver ? driver->pin_digest() : 0});
    for (const Call& call : stream) {
      const Extent& result = call.encoded.dst;
      coverage.hit(call);
      result_bytes += result.bytes;
      result_digest = hash_bytes(mlu::as(result.begin), result.bytes, result_digest);
    }
  }
  send(event::Copy{all_cycles * period_ps, 0, settings.random.count + 1, event::Copy::Path::to_host,
                   result_bytes, result_digest});
  reporter.simulated_ns() += all_cycles * period_ps / 1000;
  write_all(STDERR_FILENO, fmt::format("presil: ran {} on {}, from seed {}; {} cycles\n",
                                       counted(settings.random.count, "random operation"),
                                       name_of(settings.engine), settings.seed, all_cycles.load()));
}

}  // namespace presil::rtl
