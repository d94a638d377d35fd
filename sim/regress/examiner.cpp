#include "sim/regress/examiner.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <chrono>
#include <csignal>
#include <cstring>

#include "models/boards/catalog.h"
#include "sim/board/soc/description/engines.h"
#include "sim/regress/explanation.h"
#include "sim/regress/printed.h"
#include "traces/digests/digests_json.h"
#include "traces/events/hash.h"
#include "util/os/error.h"
#include "util/os/process.h"
#include "util/os/units.h"

namespace presil::regress {
namespace {
namespace fs = std::filesystem;

constexpr const char* cause_changed_test = "the test has changed";

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

// presil's own last message.
std::string complaint(const std::string& output) {
  constexpr std::string_view prefix = "presil: ";
  const std::size_t found = output.rfind(prefix);
  return first_line(found == std::string::npos ? output : output.substr(found + prefix.size()));
}

// Fills in the cause, unless the run has ended well.
void judge_ending(const Test& test, const Attempt& attempt, Result& result) {
  const int status = attempt.status;
  if (attempt.report && !attempt.report->errors.empty()) {
    const Report::Finding& finding = attempt.report->errors.front();
    result.cause = finding.kind + (finding.source.empty() ? "" : " at " + finding.source);
    result.message = finding.message;
  } else if (status == exit_out_of_time) {
    result.cause = cause_time_limit;
    result.message = fmt::format("still running after {} s", test.entry->time_limit);
  } else if (status == exit_own_failure || (status == 0 && !attempt.report)) {
    result.cause = cause_own_failure;
    result.message = complaint(attempt.last_lines());
  } else if (status > 128 && status < 128 + NSIG) {
    result.cause = fmt::format("signal {} ({})", status - 128, strsignal(status - 128));
    result.message = "it ended with " + result.cause;
  } else if (status != 0) {
    result.cause = fmt::format("exit status {}", status);
    result.message = "it ended with " + result.cause;
    if (test.board.empty() && result.digests.operations == 0) {
      result.message += "; if it is a driver, name its board in `boards`";
    }
  } else if (result.digests.operations == 0) {
    result.cause = "no operation";
    result.message = "it never gave the device anything to do";
  } else if (!result.has_used_engine && test.entry->strict) {
    result.cause = "nothing ran on the RTL";
    result.message = "all of its work ran on the model, so give this test that engine";
  }
}

// The gravest.
std::string cause_of(const Deviation& deviation) {
  if (deviation.data) return "data differ";
  if (deviation.count) return "the number of operations differs";
  return deviation.cycles ? "cycles differ" : "pins differ";
}

void take_attempt(const Test& test, const Attempt& attempt, const Bench& bench, Result& result) {
  if (attempt.report) {
    result.digests = attempt.report->digests;
    result.coverage = attempt.report->coverage;
    result.has_used_engine = attempt.report->has_used_engine;
  }
  result.digests.definition = test.definition();
  if (test.entry->compares_output) result.digests.printed = printed_in(bench.folder / "stdout.txt");
  judge_ending(test, attempt, result);
  result.ran_clean = result.passed();
}

// Fills in the cause if a run that has ended well does not give the golden.
std::optional<Deviation> hold_to_golden(const Test& test, const Digests& golden, Result& result) {
  const std::optional<Deviation> deviation = compare(golden, result.digests);
  if (!result.ran_clean) return deviation;
  const std::optional<Printed>& printed = result.digests.printed;
  if (deviation && golden.definition != test.definition()) {
    result.cause = cause_changed_test;
    result.message =
        fmt::format("its golden is for '{}', and it now has '{}'; --update stores a new one",
                    golden.definition, test.definition());
  } else if (deviation) {
    result.cause = cause_of(*deviation);
    result.message = describe(*deviation, golden, result.digests);
  } else if (printed && printed != golden.printed) {
    result.cause = golden.printed ? "the printed output differs" : "no golden";
    result.message = golden.printed ? describe(*golden.printed, *printed)
                                    : "its golden has no printed output; --update stores it";
  }
  return deviation;
}

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

Result examine_once(const Suite& suite, const Goldens& goldens, const Test& test,
                    const fs::path& folder) {
  const Bench bench{suite.path.parent_path(), folder};
  const auto start = std::chrono::steady_clock::now();
  const Attempt attempt = bench.run(test, "run", {});
  Result result{.id = test.id, .seconds = seconds_since(start)};
  take_attempt(test, attempt, bench, result);
  hold_to_golden(test, goldens.at(test.id), result);
  return result;
}

std::string describe(const Deviation& deviation, const Digests& golden, const Digests& run) {
  std::vector<std::string> parts;
  if (deviation.count) {
    parts.push_back(fmt::format("{}, and the golden has {}", counted(run.operations, "operation"),
                                golden.operations));
  }
  if (const std::optional<Stretch> place = run.locate(deviation.index, deviation.operations);
      place && deviation.operations != 0) {
    const Mark& one = deviation.expected;
    const Mark& other = deviation.found;
    std::vector<std::string> aspects;
    if (one.data != other.data) aspects.emplace_back("data");
    if (one.cycles != other.cycles) {
      aspects.push_back(
          fmt::format("cycles ({}, and the golden has {})", other.cycles, one.cycles));
    }
    if (one.pins != other.pins) aspects.emplace_back("pins");
    parts.push_back(
        deviation.is_first
            ? fmt::format("{} differs first, in {}", name_of(*place), fmt::join(aspects, " and "))
            : fmt::format("{} is the first whose data differ", name_of(*place)));
    const std::uint64_t step = std::max(run.step(), golden.step());
    const std::string group = step == 1 ? "" : fmt::format(" of {} operations", step);
    parts.push_back(fmt::format("{}{} {} in all",
                                counted(deviation.places, step == 1 ? "operation" : "run"), group,
                                deviation.places == 1 ? "differs" : "differ"));
  } else if (!deviation.count) {
    parts.push_back(cause_of(deviation) + ", and the golden's marks do not show where");
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

// A board that cannot be read fails in its tests, with the cause.
std::string Examiner::designs_of(const Test& test) const {
  const bool is_on_model = test.engine == "model";
  const std::scoped_lock held(designs_lock_);
  const auto [known, is_new] = designs_.try_emplace({test.soc_board, is_on_model});
  if (!is_new) return known->second;
  try {
    known->second = soc_board::identity_of_engines(find_board(test.soc_board), is_on_model);
  } catch (const Error& error) {
    known->second = error.what();
  }
  return known->second;
}

std::uint64_t Examiner::fingerprint(const Test& test) const {
  const auto golden = goldens_.find(test.id);
  std::string all = updating_ || golden == goldens_.end() ? "" : to_json(golden->second);
  if (test.entry->compares_output) {
    const bool has_printed = !all.empty() && golden->second.printed;
    all += fmt::format("\nprints {}", has_printed ? golden->second.printed->digest : 0);
  }
  for (const std::string& word : command_of(test, {})) {
    struct stat file{};
    const bool is_program = !test.entry->program.empty() && word == test.entry->program[0];
    const fs::path path = is_program && word.find('/') == std::string::npos
                              ? find_in_path(word)
                              : suite_.path.parent_path() / word;
    if (stat(path.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) file = {};
    all +=
        fmt::format("\n{} {} {} {}", word, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
  }
  if (coverage_ != nullptr) all += "\nwith coverage";
  if (!test.soc_board.empty()) all += designs_of(test);
  return hash_bytes(all.data(), all.size(), updating_ ? 1 : 0);
}

bool Examiner::may_have_waves(const std::string& cause) {
  const std::scoped_lock held(lock_);
  return failures_[cause]++ < with_waves_;
}

Result Examiner::examine(const Test& test) {
  Result result{.id = test.id, .fingerprint = fingerprint(test)};
  Bench bench{suite_.path.parent_path(), folder_.first_folder_of(test.id)};
  fs::remove_all(bench.folder);
  fs::create_directories(bench.folder);

  const auto start = std::chrono::steady_clock::now();
  // Lockstep gives the RTL's own digests, and holds its data to the user's model.
  Test as_run = test;
  if (updating_ && test.engine == "rtl" && test.has_lockstep && test.has_twin_on_model)
    as_run.engine = "lockstep";
  const Words counting = coverage_ != nullptr ? coverage_->begin(test) : Words();
  Attempt attempt = bench.run(as_run, "run", options_of_first_run(test, bench) + counting);
  result.seconds = seconds_since(start);
  if (coverage_ != nullptr) coverage_->end(test);
  bench.folder = folder_.admit(test.id);
  attempt.output = bench.folder / attempt.output.filename();
  take_attempt(test, attempt, bench, result);

  const auto found = goldens_.find(test.id);
  const Digests* const golden = updating_ || found == goldens_.end() ? nullptr : &found->second;
  const std::optional<Deviation> deviation =
      golden != nullptr ? hold_to_golden(test, *golden, result) : std::nullopt;
  if (result.cause == cause_changed_test) return result;
  if (result.ran_clean && golden == nullptr && !updating_) {
    result.cause = "no golden";
    result.message = fmt::format("{} has no digests for it; --update stores them",
                                 suite_.golden.filename().string());
  }
  const bool prints_otherwise =
      golden != nullptr && result.ran_clean && !deviation && !result.passed();
  if (prints_otherwise) {
    result.folder = Folder::folder_of(test.id);
    return result;
  }
  if (result.ran_clean && !deviation) {
    fs::remove_all(bench.folder);
    return result;
  }
  result.output = attempt.last_lines();
  result.folder = Folder::folder_of(test.id);
  if (!attempt.report) return result;
  if (may_have_waves(result.cause)) {
    explain({as_run, bench, attempt, golden, deviation}, result);
  } else {
    result.waves_note =
        "no waves, as --waves-for is used up; the command that repeats it makes them";
  }
  return result;
}

}  // namespace presil::regress
