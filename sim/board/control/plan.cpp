#include "sim/board/control/plan.h"

#include <fmt/core.h>

#include <bit>

#include "sim/board/control/checks.h"
#include "traces/events/hash.h"

namespace presil::fpga::control {
namespace {

constexpr std::uint64_t operations_between_later_checks = 24;
constexpr std::uint64_t checks_before_round = 2;
constexpr std::uint64_t max_latency_cycles = 12;

struct Check {
  std::string_view subject;  // in findings
  std::function<void(Bench&)> run;
};

template <typename Function, typename... Arguments>
Check check(std::string_view subject, Function function, Arguments... arguments) {
  return {subject, [=](Bench& bench) { function(bench, arguments...); }};
}

// The kinds take turns, so that a short run has some of each.
std::vector<Check> one_round() {
  std::vector<Check> of_registers{check("strobes", check_strobes),
                                  check("other offsets", check_other_offsets),
                                  check("read-back", check_read_back)};
  std::vector<Check> polls;
  std::vector<Check> overlaps;
  std::vector<Check> errors;
  for (const Engine engine : {Engine::bypass, Engine::ew_add}) {
    polls.push_back(check("polls", check_polls, engine));
    polls.push_back(check("polls", check_polls_with_bit_unread, engine));
    polls.push_back(check("polls", check_command_with_bit_unread, engine));
    overlaps.push_back(check("two commands", check_writes_during, engine));
    overlaps.push_back(check("two commands", check_commands_around_end, engine));
    for (const Phase phase :
         {Phase::writing, Phase::after_last_response, Phase::reading, Phase::before_first_read}) {
      overlaps.push_back(check("two commands", check_command_during, engine, phase));
    }
  }
  for (const ErrorPart part : {ErrorPart::start, ErrorPart::end, ErrorPart::middle}) {
    for (const ErrorPlace place :
         {ErrorPlace::output, ErrorPlace::y, ErrorPlace::source, ErrorPlace::x}) {
      errors.push_back(check("error responses", check_errors, place, part));
    }
  }
  errors.push_back(check("error responses", check_errors_in_overlap));
  overlaps.push_back(check("two commands", check_alternating_commands));

  std::vector<Check> round{check("rare operations", check_rare_operations)};
  const std::array kinds{&polls, &of_registers, &overlaps, &errors};
  std::size_t turns = 0;
  for (const std::vector<Check>* kind : kinds) turns = std::max(turns, kind->size());
  for (std::size_t turn = 0; turn < turns; ++turn) {
    for (const std::vector<Check>* kind : kinds) {
      if (turn < kind->size()) round.push_back((*kind)[turn]);
    }
  }
  return round;
}

const std::vector<Check>& round_of_checks() {
  static const std::vector<Check> round = one_round();
  return round;
}

// A reset would hide a fault that builds up slowly, so resets come early, and then ever more
// rarely. The seed says where the round starts, so that many short runs have all of it between
// them.
Check check_with(std::uint64_t seed, std::uint64_t index) {
  if (index == 0) return check("reset values and read-back", check_power_on);
  if (index == 1 || (index >= 256 && std::has_single_bit(index)))
    return check("resets", check_resets);
  const std::vector<Check>& round = round_of_checks();
  const std::uint64_t start = hash_next(seed, 0) % round.size();
  return round[(start + index) % round.size()];
}

}  // namespace

// A check's operations change the scale, so the operation after it must restart that. The first
// check has none.
bool is_due(std::uint64_t checks, std::uint64_t operation, bool restarts_scale) {
  if (checks == 0) return true;
  const bool is_first_round = checks < checks_before_round + round_of_checks().size();
  return restarts_scale && (is_first_round || operation % operations_between_later_checks == 0);
}

void run_check(const event::ControlCheck& planned, rtl::RtlCore& core, const Params& params,
               Reporter& reporter) {
  const Check chosen = check_with(planned.seed, planned.index);
  // Apart from the operations' own stream, which has the plain seed.
  stimulus::Random random(hash_next(planned.seed, planned.index));
  ControlCoverage coverage(reporter);
  core.hand_over(planned.operation, [&](rtl::FpgaDesign& design, rtl::OperationMemory& memory) {
    Bench bench(
        design, params, random, coverage,
        fmt::format("the check of {} before operation {}", chosen.subject, planned.operation));
    memory.divert_to(&bench.memory());
    const std::uint32_t latency = 1 + random() % max_latency_cycles;
    bench.restart_timing(latency, random());
    chosen.run(bench);
  });
}

}  // namespace presil::fpga::control
