// Where a simulator sends its results: the board's process, or the MLU's runtime in the user's.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>

#include "models/base/finding.h"
#include "sim/session/located.h"
#include "sim/session/ring.h"
#include "sim/session/settings.h"
#include "traces/events/events.h"

namespace presil {

// Under `presil run` results go to the parent through shared memory, and survive any ending of
// this process. In a program run directly, findings are printed and the rest is dropped.
// Not thread-safe: callers hold the board's lock.
class Reporter {
 public:
  using Counter = std::atomic<std::uint64_t>;

  // Joins the run that the environment names, if any. Never destroyed.
  static Reporter& instance();

  [[nodiscard]] virtual bool under_run() const = 0;
  [[nodiscard]] virtual const Settings& settings() const = 0;

  // Returns once the finding is printed. True if it is new: not a repeat, and not suppressed.
  virtual bool report(const Finding& finding) = 0;

  // Sets what the addresses in stacks mean. At first that is locate_in_this_process.
  virtual void locate_frames_with(FrameLocator locator) = 0;

  // Prints a line with the source lines of the stack's innermost frames, and returns after that.
  virtual void say(Channel channel, std::string_view text, const Stack& stack) = 0;

  // How many errors this process has reported, with repeats and without the suppressed ones.
  [[nodiscard]] virtual std::uint64_t error_count() const = 0;
  [[nodiscard]] bool any_error() const { return error_count() != 0; }

  // In a program run directly, the line that counts its findings; else nothing.
  [[nodiscard]] virtual std::string closing_line() const = 0;

  // A number in the report, summed over the run's processes: ("operations", "ew_add", "cycles") is
  // {"operations": [{"name": "ew_add", "cycles": N}]}. Keep the reference; the look-up is slow.
  virtual Counter& counter(std::string_view section, std::string_view row,
                           std::string_view field) = 0;

  // Add each advance of the board's time to this.
  virtual Counter& simulated_ns() = 0;

  // Names the board in the report of a run without --board.
  virtual void name_board(std::string_view name) = 0;

  // Events are for a run with Settings::events. Call this before each batch of them. It is
  // true if this process has sent none yet, as after a fork, and must begin with send_board.
  virtual bool open_events() = 0;
  virtual void send_board(std::string_view family, std::string_view name, std::string_view file,
                          std::uint64_t period_ps) = 0;
  virtual void send(const event::Event& event) = 0;

  // A new stream of RTL waves, for a run with --waves. It ends with the ring.
  virtual std::unique_ptr<Ring> open_waves() = 0;
  virtual void send(Ring& ring, std::string_view bytes) = 0;

  // Each ends this process at once, and the run with it. Flush the program's output first.
  [[noreturn]] virtual void end_after_finding() = 0;
  [[noreturn]] virtual void fail(std::string_view message) = 0;

 protected:
  ~Reporter() = default;
};

}  // namespace presil
