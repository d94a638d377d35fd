#include "sim/regress/explanation.h"

#include <algorithm>
#include <charconv>

#include "sim/cli/recordings/cursor.h"
#include "sim/regress/drawing.h"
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
    if (result_.ran_clean && place_ && !focus_.ns) name_operation();
    if (!fs::exists(waves_)) return;
    result_.waves = result_.folder + "/" + waves_.filename().string();
    const Excerpt excerpt = take_excerpt(waves_, focus_);
    result_.drawing = draw(excerpt);
    result_.caption = excerpt.caption;
    if (!excerpt.difference.empty()) result_.message += "\n" + excerpt.difference;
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

  // The first that differs from the golden, or that a finding names, or else the last.
  void choose_operations() {
    const Digests& run = first_.digests;
    Stretch last = run.processes.empty() ? Stretch() : run.processes.back();
    if (run.boards <= 1) {
      last.process = any_process;
      for (const Stretch& stretch : run.processes) last.last = std::max(last.last, stretch.last);
    }
    const auto named = first_.errors.empty() ? std::nullopt
                                             : number_between<std::uint64_t>(
                                                   first_.errors[0].message, "operation ", "");
    const std::optional<Deviation>& deviation = failure_.deviation;
    if (deviation && deviation->operations != 0) {
      place_ = run.locate(deviation->index, deviation->operations);
    } else if (deviation && deviation->count && deviation->index < run.operations && !named) {
      place_ = run.locate(deviation->index, run.step());
    } else if (named && run.boards <= 1) {
      place_ = {last.process, *named, *named};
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
    const Attempt again = bench_.run(test, "waves", options);
    const bool same =
        again.status == failure_.attempt.status && again.report &&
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
    if (entry->kind != Entry::Kind::recording) {
      entry->recording = recording_;
      entry->options.clear();
    }
    if (entry->kind == Entry::Kind::random) {
      entry->count = std::min(entry->count, place_->last);
      const Test on_model{test.id, entry, test.board, true, "model", test.seed};
      std::ignore = bench_.run(on_model, "model", {"--record", entry->recording});
    }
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
    const std::optional<Deviation>& deviation = failure_.deviation;
    if (deviation && deviation->operations != 0) {
      Mark expected;
      for (std::uint64_t i = 0; i < deviation->operations; i += run.step()) {
        expected += run.marks.at((deviation->index + i) / run.step());
      }
      return again.report->digests.whole == expected;
    }
    if (first_.errors.empty() || open_ended_) return true;
    const std::string& kind = first_.errors[0].kind;
    const bool about_rtl = kind == "mismatch" || kind == "protocol" ||
                           first_.errors[0].message.find("RTL") != std::string::npos;
    return !about_rtl ||
           std::ranges::count(again.report->errors, kind, &Report::Finding::kind) != 0;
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
    for (const Report::Finding& finding : again.report.value_or(Report()).errors) {
      focus_.ns = number_between<double>(finding.message, "(", " ns)");
      if (!focus_.ns) continue;
      focus_.what = fmt::format("the {} finding", finding.kind);
      if (result_.ran_clean) result_.message += "\nagainst the model, " + finding.message;
      break;
    }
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
    const std::optional<Deviation>& deviation = failure_.deviation;
    const bool is_sound = attempt.report && attempt.report->errors.empty();
    const bool gives_golden = is_sound && deviation && deviation->operations != 0 &&
                              shortened(attempt.report->digests.whole) == deviation->expected;
    // Against a design that is wrong in itself, any sound one is of use.
    if (gives_golden || (is_sound && focus_.ns)) {
      if (from_start) std::ignore = replay(test, "reference", waves, true);
      focus_.reference = waves;
      result_.waves_note += fmt::format("; reference.fst beside it has those of {}",
                                        gives_golden ? "a design that gives the golden" : name);
      return;
    }
    for (const char* ending : {".fst", ".gtkw", ".txt", ".json"}) {
      fs::remove(fs::path(waves).replace_extension(ending));
    }
    if (!is_sound || !deviation || deviation->operations == 0) return;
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
