// Recognises polls, and tells when nothing in the run can satisfy one.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace presil::fpga {

class PollWatch {
 public:
  using Seconds = std::chrono::duration<double>;

  struct Read {
    std::uintptr_t pc = 0;
    std::uint64_t offset = 0;
    std::uint64_t value = 0;
    bool is_of_interrupts = false;
  };

  enum class Verdict {
    fine,
    doubtful,  // it has waited long, but other work goes on that might end the wait
    hung,
  };

  explicit PollWatch(pid_t run_pid) : run_pid_(run_pid) {}

  // Follows `thread` from here on. Its history lasts while the board's `activity` stays the same.
  void enter(pid_t thread, std::uint64_t activity);

  // Has this instruction read this register in that time?
  [[nodiscard]] bool repeats(std::uintptr_t pc, std::uint64_t offset) const;
  void on_read(const Read& read);
  void on_write();

  // What came just before a sleep. Each access excuses one sleep.
  enum class Before { other, access, wait_for_interrupt };
  Before on_sleep();

  // For an unchanged read with nothing pending. A timeout of 0 never ends.
  Verdict judge(Seconds timeout);
  // The time-out starts anew, since something has been going on.
  void restart_judging() { current_->judged = 0; }
  [[nodiscard]] std::uint64_t unchanged_reads() const { return current_->unchanged; }

  // Can no other thread of the run act? The answer may be some milliseconds old.
  bool is_alone();
  // The same, but a thread that is just going to sleep gets a few milliseconds to do so.
  bool is_soon_alone();

 private:
  using Clock = std::chrono::steady_clock;

  struct Thread {
    std::uint64_t activity = 0;
    std::vector<Read> reads;
    Before last = Before::other;
    std::uint64_t unchanged = 0;
    std::uint64_t judged = 0;
    Clock::time_point since;
    Clock::time_point latest;
    Clock::time_point next_look;
    Seconds cpu_since{};
    int stuck_looks = 0;
    bool doubted = false;
    bool is_alone = false;
    Clock::time_point is_alone_until;
  };

  [[nodiscard]] bool awaits_interrupt() const;
  [[nodiscard]] bool others_are_stuck() const;

  pid_t run_pid_;
  std::unordered_map<pid_t, Thread> threads_;
  pid_t id_ = 0;
  Thread* current_ = nullptr;
};

}  // namespace presil::fpga
