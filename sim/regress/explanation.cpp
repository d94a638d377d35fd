#include "sim/regress/explanation.h"

#include <algorithm>
#include <charconv>

#include "sim/cli/recordings/cursor.h"
#include "sim/regress/drawing.h"
#include "traces/waves/reader.h"
#include "traces/waves/save_file.h"
#include "util/os/error.h"

namespace presil::regress {
namespace {
namespace fs = std::filesystem;

// Tracing is that much slower.
constexpr double time_for_waves = 10;

// On a board that all share, its number alone says which operation is meant.
constexpr std::uint64_t any_process = 0;

template <typename T>
std::optional<T> number_between(const std::string& text, std::string_view prefix,
                                std::string_view suffix) {
  for (std::size_t at = text.find(prefix); at != std::string::npos;
       at = text.find(prefix, at + 1)) {
    T value{};
    const char* const end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(&text[at + prefix.size()], end, value);
    if (error == std::errc() && std::string_view(stop, end).starts_with(suffix)) return value;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> operation_in(const Report::Finding& finding) {
  return number_between<std::uint64_t>(finding.message, "operation ", "");
}

bool records_first_run(const Test& test) {
  return test.on_fpga && test.engine != "model" && test.entry->kind == Entry::Kind::program;
}

class Explainer {
 public:
  Explainer(const Failure& failure, Result& result)
      : failure_(failure),
        bench_(failure.bench),
        first_(*failure.attempt.report),
        result_(result) {}

  void run() {
    choose_operations();
    if (!place_) {
      result_.waves_note = "no waves: it never gave the device anything to do";
    } else if (failure_.test.on_fpga && failure_.test.engine != "model") {
      replay();
    } else {
      run_again();
    }
    if (result_.ran_clean && place_ && focus_.what.empty()) name_operation();
    if (!fs::exists(waves_)) return;
    result_.waves = result_.folder + "/" + waves_.filename().string();
    const Excerpt excerpt = take_excerpt(waves_, focus_);
    result_.drawing = draw(excerpt);
    result_.caption = excerpt.caption;
    if (!excerpt.difference.empty()) result_.message += "\n" + excerpt.difference;
    if (!excerpt.marker) return;
    waves::focus_save_file(waves_, waves::Reader(waves_).header(),
                           {"First to differ", {excerpt.inner_signal}}, excerpt.start,
                           *excerpt.marker);
  }

 private:
  [[nodiscard]] bool is_on_mlu() const {
    return !failure_.test.on_fpga && failure_.test.soc_board.empty();
  }

  void name_operation() {
    if (place_->first != place_->last || !fs::exists(recording_)) return;
    recording::Cursor cursor(recording_);
    while (!std::holds_alternative<event::End>(cursor.next())) {
      const bool begins = cursor.as<event::Start>() != nullptr ||
                          cursor.as<event::Launch>() != nullptr ||
                          cursor.as<event::Copy>() != nullptr;
      const bool is_its_process =
          place_->process == any_process || cursor.process() == place_->process;
      if (!begins || !is_its_process || cursor.operation() != place_->first) continue;
      const std::string text = cursor.text();
      result_.message += "\n" + text.substr(text.find("operation"));
      return;
    }
  }

  // The one that the headline names: that of a finding, or the first that differs from the golden.
  // Else it is the last.
  void choose_operations() {
    const Digests& run = first_.digests;
    Stretch last = run.processes.empty() ? Stretch() : run.processes.back();
    if (run.boards <= 1) {
      last.process = any_process;
      for (const Stretch& stretch : run.processes) last.last = std::max(last.last, stretch.last);
    }
    const auto named = first_.errors.empty() ? std::nullopt : operation_in(first_.errors[0]);
    const std::optional<Deviation>& deviation = failure_.deviation;
    // A finding that ends the run is in its last operation, whatever differed before.
    const bool follows_golden = deviation && (first_.errors.empty() || run.boards > 1);
    if (named && run.boards <= 1) {
      place_ = {last.process, *named, *named};
    } else if (follows_golden && deviation->operations != 0) {
      place_ = run.locate(deviation->index, deviation->operations);
      deviation_ = deviation;
    } else if (follows_golden && deviation->count && deviation->index < run.operations) {
      place_ = run.locate(deviation->index, run.step());
    } else if (run.operations != 0 || !first_.errors.empty()) {
      // One more may have begun and never finished. A kernel's finding does not say which it is.
      place_ = {last.process, is_on_mlu() ? 1 : std::max<std::uint64_t>(last.last, 1),
                last.last + 1};
      open_ended_ = true;
    }
  }

  [[nodiscard]] std::string range(std::uint64_t first) const {
    return fmt::format("{}..{}", first, place_->last);
  }

  [[nodiscard]] std::string subject() const {
    if (!open_ended_) return name_of(*place_, "operations");
    return is_on_mlu() ? "the whole run" : "the run's last operation";
  }

  void run_again() {
    Words options{"--waves", waves_, "--waves-ops", range(place_->first)};
    if (failure_.test.entry->kind != Entry::Kind::recording) {
      options.insert(options.end(), {"--record", recording_});
    }
    Test test = failure_.test;
    if (test.engine != "model") test.entry = with_more_time(*test.entry);
    // The model then says which byte is wrong, and when it was written.
    const bool adds_model = test.engine == "rtl" && test.has_lockstep && first_.errors.empty();
    if (adds_model) test.engine = "lockstep";
    const Attempt again = bench_.run(test, "waves", options);
    if (!test.soc_board.empty()) focus_on_finding(again);
    const bool same =
        (again.status == failure_.attempt.status || adds_model) && again.report &&
        (again.status == exit_out_of_time || again.report->digests.whole == first_.digests.whole);
    result_.waves_note = fmt::format(
        "waves of {}, from a second run{}", subject(),
        same ? "" : ", which gave other results: the test is not repeatable (see waves.txt)");
  }

  [[nodiscard]] std::shared_ptr<Entry> with_more_time(Entry entry) const {
    if (failure_.attempt.status != exit_out_of_time) {
      entry.time_limit = std::min(1e6, entry.time_limit * time_for_waves);
    }
    return std::make_shared<Entry>(std::move(entry));
  }

  // Random operations do not depend on the answers, so the model records them.
  [[nodiscard]] Test replaying() const {
    Test test = failure_.test;
    const std::shared_ptr<Entry> entry = with_more_time(*test.entry);
    entry->stalls = test.stall_percent();
    const bool scrambles = std::ranges::count(entry->options, "--no-scramble") == 0;
    if (entry->kind != Entry::Kind::recording) {
      entry->recording = recording_;
      entry->options.clear();
    }
    if (entry->kind == Entry::Kind::random) {
      entry->count = std::min(entry->count, place_->last);
      Words options{"--record", entry->recording};
      for (const char* stimulus : {"--no-control", "--layers"}) {
        if (std::ranges::count(test.entry->options, stimulus) != 0) options.emplace_back(stimulus);
      }
      const Test on_model{test.id, entry, test.board, true, "model", test.seed};
      std::ignore = bench_.run(on_model, "model", options);
    }
    if (!scrambles) entry->options = {"--no-scramble"};
    entry->kind = Entry::Kind::recording;
    test.entry = entry;
    return test;
  }

  [[nodiscard]] Attempt replay(const Test& test, const std::string& name, const fs::path& waves,
                               bool from_start) const {
    Words options{"--ops",       range(from_start ? 1 : place_->first),
                  "--waves",     waves,
                  "--waves-ops", range(place_->first)};
    // On a shared board, the state that a fault needs may come from any process.
    const bool needs_others = from_start && first_.digests.boards <= 1;
    if (place_->process != any_process && !needs_others) {
      options.insert(options.end(), {"--process", std::to_string(place_->process)});
    }
    return bench_.run(test, name, options);
  }

  // Has skipping ahead given what the whole run gave?
  [[nodiscard]] bool reproduces(const Attempt& again) const {
    if (!again.report) return false;
    const Digests& run = first_.digests;
    const std::optional<Deviation>& deviation = deviation_;
    if (deviation) {
      Mark expected;
      for (std::uint64_t i = 0; i < deviation->operations; i += run.step()) {
        expected += run.marks.at((deviation->index + i) / run.step());
      }
      return again.report->digests.whole == expected;
    }
    if (first_.errors.empty()) return true;
    const std::string& kind = first_.errors[0].kind;
    const bool about_rtl = kind == "mismatch" || kind == "protocol" ||
                           first_.errors[0].message.find("RTL") != std::string::npos;
    return !about_rtl ||
           std::ranges::count(again.report->errors, kind, &Report::Finding::kind) != 0;
  }

  // The waves' own finding has their times, so it becomes the headline.
  void focus_on_finding(const Attempt& traced) {
    if (!traced.report) return;
    for (const Report::Finding& finding : traced.report->errors) {
      const std::optional<std::uint64_t> number = operation_in(finding);
      const bool is_elsewhere = number && (*number < place_->first || *number > place_->last);
      const bool is_other_kind = !first_.errors.empty() && finding.kind != first_.errors[0].kind;
      if (is_elsewhere || is_other_kind) continue;
      focus_.ns = number_between<double>(finding.message, "(", " ns)");
      focus_.cycle = number_between<std::uint64_t>(finding.message, "in cycle ", "");
      if (!focus_.ns && !focus_.cycle) continue;
      focus_.what = fmt::format("the {} finding", finding.kind);
      // A hang is reported long after it has begun.
      if (const auto ns = number_between<double>(finding.message, "last moved at ", " ns")) {
        focus_.ns = ns;
        focus_.what = "the last new burst or write before the hang";
      }
      focus_.message = finding.message;
      if (result_.ran_clean) {
        result_.message += "\nagainst the model, " + finding.message;
      } else if (!first_.errors.empty() && number == operation_in(first_.errors[0])) {
        const bool has_time = first_.errors[0].message.find("cycle") != std::string::npos;
        result_.message =
            (has_time ? "" : result_.message + "\nagainst the model, ") + finding.message;
      }
      return;
    }
  }

  // In lockstep, since the model then says which element is wrong, and when it was written.
  void replay() {
    Test test = replaying();
    test.engine = "lockstep";
    Attempt again = replay(test, "waves", waves_, false);
    const bool from_start = place_->first > 1 && !reproduces(again);
    if (from_start) again = replay(test, "waves", waves_, true);
    if (!fs::exists(waves_)) {
      result_.waves_note = "no waves: the replay failed (see waves.txt)";
      return;
    }
    result_.waves_note = fmt::format(
        "waves of {}, {}", subject(),
        from_start ? "replayed from the start, since it fails only after the earlier ones"
                   : "replayed alone");
    focus_on_finding(again);
    find_reference(test, from_start);
  }

  // A golden has no waves, but a design that gives its digests has.
  void find_reference(Test test, bool from_start) {
    if (test.entry->rtl == test.entry->reference_rtl) return;
    const auto entry = std::make_shared<Entry>(*test.entry);
    entry->rtl = entry->reference_rtl;
    test.entry = entry;
    const std::string name = entry->rtl.empty() ? "presil's design" : entry->rtl;
    const fs::path waves = bench_.folder / "reference.fst";
    const Attempt attempt = replay(test, "reference", waves, false);
    const std::optional<Deviation>& deviation = deviation_;
    const bool is_sound = attempt.report && attempt.report->errors.empty();
    const bool gives_golden =
        is_sound && deviation && shortened(attempt.report->digests.whole) == deviation->expected;
    // Against a design that is wrong in itself, any sound one is of use.
    if (gives_golden || (is_sound && !focus_.what.empty())) {
      if (from_start) std::ignore = replay(test, "reference", waves, true);
      focus_.reference = waves;
      result_.waves_note += fmt::format("; reference.fst beside it has those of {}",
                                        gives_golden ? "a design that gives the golden" : name);
      return;
    }
    for (const char* ending : {".fst", ".gtkw", ".txt", ".json"}) {
      fs::remove(fs::path(waves).replace_extension(ending));
    }
    if (!is_sound || !deviation) return;
    result_.waves_note += fmt::format(
        "; {} does not give the golden, so set reference_rtl to a design that does", name);
  }

  const Failure& failure_;
  const Bench& bench_;
  const Report& first_;
  Result& result_;
  fs::path waves_ = bench_.folder / "waves.fst";
  const Entry& entry_ = *failure_.test.entry;
  fs::path recording_ = entry_.kind == Entry::Kind::recording ? fs::path(entry_.recording)
                        : entry_.kind == Entry::Kind::random  ? bench_.folder / "model.rec"
                                                              : bench_.folder / "run.rec";
  std::optional<Stretch> place_;
  std::optional<Deviation> deviation_;  // if that has given the place
  bool open_ended_ = false;
  Focus focus_;
};

}  // namespace

std::string name_of(const Stretch& stretch, std::string_view several) {
  return (stretch.first == stretch.last
              ? fmt::format("operation {}", stretch.first)
              : fmt::format("{} {}..{}", several, stretch.first, stretch.last)) +
         (stretch.process <= 1 ? "" : fmt::format(" of process {}", stretch.process));
}

// Beside RTL, recording costs little, and a program may not fail twice in the same way.
Words options_of_first_run(const Test& test, const Bench& bench) {
  if (!records_first_run(test)) return {};
  return {"--record", bench.folder / "run.rec"};
}

void explain(const Failure& failure, Result& result) try {
  Explainer(failure, result).run();
} catch (const Error& error) {
  result.waves_note += fmt::format(" ({})", error.what());
}

}  // namespace presil::regress
