#include "sim/board/soc/replay/recorded_reads.h"

#include "util/os/error.h"

namespace presil::soc_board {
namespace {

constexpr std::size_t max_values_kept = 1024;  // for each register
constexpr std::uint64_t max_cycles_of_short_work = 256;

}  // namespace

void RecordedReads::History::note_recorded(const std::string& value) {
  if (recorded.size() < max_values_kept) recorded.insert(value);
  doubts.erase(value);
}

void RecordedReads::begin_phase(Phase phase) {
  phase_ = std::move(phase);
  progress_.clear();
  reads_in_phase_ = 0;
}

std::optional<Finding> RecordedReads::check(const Phase::Register& place, Moment moment,
                                            const Actions& actions) {
  std::deque<Phase::Run>& runs = phase_.runs[place];
  if (runs.empty()) throw Error("the recording has changed during its replay");
  Progress& progress = progress_[place];
  History& history = histories_[place];
  const Phase::Run run = runs.front();
  const bool is_first = !progress.previous;
  const bool is_in_mid_work = reads_in_phase_++ < phase_.reads_before_work[std::get<0>(place)];
  const bool is_polling = runs.size() > 1 && (run.count > 1 || (is_first && runs.size() == 2));
  const std::string next_value = is_polling ? runs[1].value : "";
  progress.is_polled |= is_polling;
  history.is_status |= is_polling && run.count > 1;
  if (++progress.reads_of_run == run.count) {
    runs.pop_front();
    progress.reads_of_run = 0;
    history.note_recorded(run.value);
  }
  const auto comes_later = [&](const std::string& value) {
    return std::ranges::count(runs, value, &Phase::Run::value) != 0;
  };

  if (history.early_answer) {
    if (*history.early_answer != run.value && comes_later(*history.early_answer))
      return std::nullopt;
    if (std::exchange(history.early_answer, std::nullopt) == run.value) return std::nullopt;
  }
  const std::string answer = actions.read(is_in_mid_work);
  const std::optional<std::string> previous = std::exchange(progress.previous, answer);
  if (answer == run.value) return std::nullopt;
  if (is_in_mid_work || (is_polling && comes_later(answer))) {
    history.early_answer = answer;
    if (!history.recorded.contains(answer) && history.doubts.size() < max_values_kept)
      history.doubts.try_emplace(answer, mismatch(place, moment, answer, run.value));
    return std::nullopt;
  }
  if (!is_first && !(progress.is_polled && answer == previous) && !actions.has_worked())
    return mismatch(place, moment, answer, run.value);

  std::set<std::string> wanted{run.value};
  if (is_polling) wanted.insert(next_value);
  std::optional<std::string> late = history.is_status ? answer : actions.read_again();
  // A FIFO changes with each read, and a status only when the device ends its work just then.
  if (late && late != answer && !actions.has_worked()) {
    Finding finding = mismatch(place, moment, answer, run.value);
    if (!wanted.contains(*late) || moment.cycles_since_write > max_cycles_of_short_work)
      return finding;
    history.doubts.try_emplace(answer, std::move(finding));
  }
  if (late && !wanted.contains(*late)) late = actions.read_until(wanted);
  if (!late) return mismatch(place, moment, answer, run.value);
  progress.previous = late;
  if (late != run.value) history.early_answer = late;
  return std::nullopt;
}

std::vector<Finding> RecordedReads::doubts() const {
  std::vector<Finding> warnings;
  for (const auto& [place, history] : histories_) {
    if (history.doubts.empty()) continue;
    Finding& warning = warnings.emplace_back(history.doubts.begin()->second);
    warning.severity = Severity::warning;
    warning.rule.insert(0, "early ");
    warning.message +=
        "; the device was still working, so presil cannot tell whether that is wrong";
  }
  return warnings;
}

Finding RecordedReads::mismatch(const Phase::Register& place, Moment moment,
                                const std::string& answer, const std::string& recorded) const {
  const auto& [device, offset, width] = place;
  const std::string name = fmt::format("{}+{:#x}", board_.devices[device].name, offset);
  return {.kind = Kind::mismatch,
          .rule = "read " + name,
          .message = fmt::format(
              "operation {}: in cycle {}, a read of {} gives {}, where the recording has {}",
              moment.operation, moment.cycle, name, hex_of(answer), hex_of(recorded)),
          .fix = advice_to_leave_out(offset)};
}

}  // namespace presil::soc_board
