// The CPU's ends of the channels of an AXI slave port.
#pragma once

#include <functional>

#include "sim/rtl/bus/handshake.h"
#include "sim/rtl/bus/scrambler.h"

namespace presil::rtl {

// AR, AW or W. With stalls its valid may rise late.
class RequestChannel {
 public:
  RequestChannel(Signals& signals, const std::string& name, std::function<void()> drive_payload)
      : valid_(signals(name + "valid")),
        ready_(signals(name + "ready")),
        idle_payload_(signals, name),
        drive_payload_(std::move(drive_payload)) {}

  void restart_stalls(const StallPlan& plan, std::uint64_t key, Channel channel) {
    stalls_ = {plan, key, channel};
    idle_payload_.seed(plan, key, channel, Purpose::idle_payload);
    scramble_if_idle();
  }

  // Its valid rises after that many cycles and its stalls, or at once if it `is_prompt`.
  void offer(std::uint32_t delay, bool is_prompt) {
    is_wanted_ = true;
    cycles_late_ = 0;
    delay_ = delay;
    if (is_prompt || !is_delayed()) raise();
  }

  // Call it after each cycle. Returns whether it has changed, or will by itself.
  bool step() {
    if (!is_wanted_ || valid_ > ready_) return false;
    if (valid_ != 0) {
      withdraw();
      return true;
    }
    ++cycles_late_;
    if (!is_delayed()) raise();
    return true;
  }

  void withdraw() {
    valid_ = 0;
    is_wanted_ = false;
  }

  void scramble_if_idle() {
    if (valid_ == 0) idle_payload_.scramble();
  }

  // Has it been offered, and not seen to be taken?
  [[nodiscard]] bool is_wanted() const { return is_wanted_; }
  // Before step(): is it still to be taken after this cycle?
  [[nodiscard]] bool remains() const { return is_wanted_ && (valid_ & ready_) == 0; }
  // From the latest offer to its valid.
  [[nodiscard]] std::uint32_t cycles_late() const { return cycles_late_; }

 private:
  bool is_delayed() {
    if (delay_ == 0) return stalls_.stalled();
    --delay_;
    return true;
  }

  void raise() {
    idle_payload_.clear();
    drive_payload_();
    valid_ = 1;
  }

  std::uint64_t& valid_;
  const std::uint64_t& ready_;
  Scrambler idle_payload_;
  std::function<void()> drive_payload_;
  Stalls stalls_;
  bool is_wanted_ = false;
  std::uint32_t delay_ = 0;
  std::uint32_t cycles_late_ = 0;
};

// R or B. The CPU may look at a response and leave it waiting for its ready, so that the next
// request can come while it still waits, as it does behind a busy interconnect.
class ResponseChannel {
 public:
  enum class Event { none, waiting, answered, earlier_one_taken };

  ResponseChannel(Signals& signals, const std::string& name)
      : handshake_(signals, name), has_ready_(signals.bus().find(name + "ready") != nullptr) {}

  void restart_stalls(const StallPlan& plan, std::uint64_t key, Channel channel) {
    stalls_ = {plan, key, channel};
  }

  void enter_reset() {
    handshake_.forget();
    is_left_waiting_ = false;
  }

  // Throws FinalFinding.
  void leave_reset() {
    handshake_.check_at_end_of_reset();
    handshake_.ready = 1;
  }

  enum class Taking { promptly, with_stalls, later };
  // A response is due, and none is left waiting.
  void expect(Taking taking) {
    taking_ = has_ready_ ? taking : Taking::promptly;
    stalls_.choose_whether_ready_waits();
    drive_ready(false);
  }

  // Of one that is left waiting.
  void take_within(std::uint32_t cycles) {
    cycles_left_ = std::min(cycles_left_, cycles);
    if (cycles_left_ == 0) handshake_.ready = 1;
  }

  // Call it after each cycle. Throws FinalFinding.
  Event step() {
    const bool was_taken = handshake_.took_place();
    if (is_left_waiting_) return step_left_waiting(was_taken);
    if (was_taken) return Event::answered;
    if (handshake_.valid == 0) return Event::none;
    if (taking_ != Taking::later) {
      drive_ready(true);
      return Event::waiting;
    }
    is_left_waiting_ = true;
    cycles_left_ = max_cycles_left_waiting;
    return Event::answered;
  }

  [[nodiscard]] bool has_ready() const { return has_ready_; }
  [[nodiscard]] bool is_left_waiting() const { return is_left_waiting_; }
  [[nodiscard]] bool is_in_use() const { return handshake_.valid != 0 || is_left_waiting_; }
  // Is its valid high for a response that the CPU has not seen yet?
  [[nodiscard]] bool has_new_response() const { return handshake_.valid != 0 && !is_left_waiting_; }

 private:
  // Long enough for a program's next access to come.
  static constexpr std::uint32_t max_cycles_left_waiting = 100;

  void drive_ready(bool valid_is_waiting) {
    const bool is_ready = taking_ == Taking::promptly ||
                          (taking_ == Taking::with_stalls && stalls_.ready(valid_is_waiting));
    handshake_.ready = is_ready ? 1 : 0;
  }

  Event step_left_waiting(bool was_taken) {
    if (was_taken) {
      is_left_waiting_ = false;
      return Event::earlier_one_taken;
    }
    if (cycles_left_ != 0) take_within(cycles_left_ - 1);
    return Event::waiting;
  }

  Handshake handshake_;
  bool has_ready_;
  Stalls stalls_;
  Taking taking_ = Taking::promptly;
  bool is_left_waiting_ = false;
  std::uint32_t cycles_left_ = 0;
};

}  // namespace presil::rtl
