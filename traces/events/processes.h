// Follows a run's events, and says which process each one belongs to.
//
// The run's processes count from 1, board after board. An operation belongs to the process that
// commanded it, whichever is acting when it starts or ends.
#pragma once

#include <algorithm>
#include <deque>

#include "traces/events/events.h"

namespace presil::event {

class Processes {
 public:
  // Call this with every event, before asking about it.
  void take(const Event& event) {
    if (std::holds_alternative<Board>(event)) {
      before_board_ = count_++;
      acting_ = running_ = {};
      commanders_.clear();
    } else if (const auto* process = std::get_if<Process>(&event)) {
      acting_ = *process;
      count_ = std::max(count_, before_board_ + acting_.number);
    } else if (const auto* write = std::get_if<Write>(&event)) {
      if (write->effect == Write::Effect::command) commanders_.push_back(acting_);
    } else if (std::holds_alternative<Start>(event)) {
      running_ = commanders_.empty() ? acting_ : commanders_.front();
      if (!commanders_.empty()) commanders_.pop_front();
    }
    in_operation_ = std::holds_alternative<Start>(event) || std::holds_alternative<Finish>(event);
  }

  // The process of the latest event.
  [[nodiscard]] Number current() const {
    return count_ == 0 ? 0 : before_board_ + (in_operation_ ? running_ : acting_).number;
  }
  // Of the latest event's board.
  [[nodiscard]] Number first_on_board() const { return before_board_ + 1; }
  [[nodiscard]] Number count() const { return count_; }

  // The latest operation's place among those of its own process, from its number on the board.
  [[nodiscard]] Number own_number(Number number) const {
    return number - running_.foreign_operations;
  }

 private:
  Number count_ = 0;
  Number before_board_ = 0;
  Process acting_, running_;
  std::deque<Process> commanders_;  // of the operations that have not started
  bool in_operation_ = false;
};

}  // namespace presil::event
