// Holds a device's register reads against a recording's, whose timing may have been another.
//
// A read was early if the recorded device went on working after it, or if it was part of a poll.
// Only the other reads must give the recorded value, and a slower device gets time for that,
// unless the register may be a FIFO.
#pragma once

#include <set>

#include "sim/board/soc/replay/lookahead.h"

namespace presil::soc_board {

class RecordedReads {
 public:
  struct Moment {
    std::uint64_t operation = 0;
    std::uint64_t cycle = 0;
    std::uint64_t cycles_since_write = 0;
  };
  struct Actions {
    // Makes the read, and gives the answer without the bits that are not compared.
    std::function<std::string(bool is_in_mid_work)> read;
    // Each of these two reads again, if the device may still be working: at once, or until it gives
    // one of those values.
    std::function<std::optional<std::string>()> read_again;
    std::function<std::optional<std::string>(const std::set<std::string>& wanted)> read_until;
    // Since just before the first read, has the device used memory or interrupted?
    std::function<bool()> has_worked;
  };

  // The board must outlive it.
  explicit RecordedReads(const Description& board) : board_(board) {}

  void begin_phase(Phase phase);
  // For the phase's next read, which is of that register. Throws Error.
  std::optional<Finding> check(const Phase::Register& place, Moment moment, const Actions& actions);
  // Warnings for early reads that gave a value which the recording never has.
  [[nodiscard]] std::vector<Finding> doubts() const;

 private:
  // Of one register in this phase.
  struct Progress {
    std::uint64_t reads_of_run = 0;
    std::optional<std::string> previous;  // the device's latest answer
    bool is_polled = false;
  };
  // Of one register in the whole recording.
  struct History {
    std::set<std::string> recorded;         // the first of its values
    std::map<std::string, Finding> doubts;  // by the device's answer
    // The device has given it already, and a second read might find it cleared.
    std::optional<std::string> early_answer;

    bool is_status = false;  // it has been polled, so a read does not take a value away

    void note_recorded(const std::string& value);
  };

  [[nodiscard]] Finding mismatch(const Phase::Register& place, Moment moment,
                                 const std::string& answer, const std::string& recorded) const;

  const Description& board_;
  Phase phase_;
  std::uint64_t reads_in_phase_ = 0;
  std::map<Phase::Register, Progress> progress_;
  std::map<Phase::Register, History> histories_;
};

}  // namespace presil::soc_board
