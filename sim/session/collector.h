// The reader of the shared log: prints findings as they come, and merges the processes' results.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/session/event_pump.h"
#include "sim/session/line_printer.h"
#include "sim/session/located.h"
#include "sim/session/shared_log.h"
#include "sim/session/suppressions.h"
#include "sim/session/symbolizer.h"

namespace presil {

class Collector {
 public:
  struct Options {
    Suppressions suppressions;
    int log_fd = -1;
    bool show_repeats = false;  // of an earlier process's findings
    event::Sink* events = nullptr;
    std::function<int()> add_wave_ring;  // returns its id
  };

  explicit Collector(SharedLog& log) : log_(log) {}
  Collector(SharedLog& log, Options options) : log_(log), options_(std::move(options)) {
    if (options_.events != nullptr) pump_.emplace(*options_.events, symbolizer_);
  }

  // Handles the records that have been finished since the last call.
  void drain();
  // Hands on the events so far, and tells their sink that it may wait long for more.
  void idle();
  // Hands on the last events of the run.
  void finish();
  // Ends the symbolizer's process, which the next finding starts again.
  void stop_symbolizer() { symbolizer_.stop(); }
  [[nodiscard]] pid_t symbolizer_process() const { return symbolizer_.process(); }

  // Ends the run because presil cannot go on. Only the first message is printed.
  void fail(std::string_view message);
  // The same, where a process has printed why.
  void mark_failed() { failed_ = ended_ = true; }

  [[nodiscard]] bool ended() const { return ended_; }    // a process asked to end the run
  [[nodiscard]] bool failed() const { return failed_; }  // because presil could not go on
  [[nodiscard]] bool any_error() const;

  // Has any process asked for a counter of that row?
  [[nodiscard]] bool has_row(std::string_view section, std::string_view row) const;

  // The sum of that field over the section's rows.
  [[nodiscard]] std::uint64_t total(std::string_view section, std::string_view field) const;

  // A line with its source, or nothing unless that is the user's.
  [[nodiscard]] std::string place_text(const Frame& frame);

  // One line that counts the findings, or nothing if there are none.
  [[nodiscard]] std::string summary() const;

  // The JSON of --report. `board` may be empty if a process names it. `more` has further members,
  // each as JSON.
  [[nodiscard]] std::string report(const std::string& board, std::string_view engine,
                                   const std::map<std::string, std::string>& more = {}) const;

 private:
  struct Folded {
    LocatedFinding finding;
    bool suppressed = false;
    std::vector<const Record*> records;  // one for each process
    [[nodiscard]] std::uint64_t count() const;
  };

  void handle(Record& record);
  void handle_finding(Record& record);
  std::size_t fold_or_add(const LocatedFinding& finding);
  template <typename Action>
  void or_fail(Action action);
  template <typename Action>
  void with_events(Action action);

  SharedLog& log_;
  Options options_;
  Symbolizer symbolizer_;
  std::optional<EventPump> pump_;
  Record* last_ = nullptr;
  std::vector<Record*> unfinished_;
  std::vector<Folded> findings_;
  std::map<std::string, std::size_t> finding_index_;
  std::vector<const Record*> counters_;
  LinePrinter lines_{symbolizer_, options_.log_fd};
  std::string board_;
  bool ended_ = false;
  bool failed_ = false;
};

}  // namespace presil
