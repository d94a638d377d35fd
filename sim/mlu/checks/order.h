// Happens-before within one launch: which earlier accesses have surely ended when a new one starts.
//
// Each core has a clock that ticks at its syncs and barriers. Within a core, a route is first in,
// first out, and a sync orders routes. Between cores only barriers give order, by vector clocks.
// What a chip may well do, but no source promises, is kept apart: a race that only such a rule
// would order is a warning. The order in which the simulator happens to run the cores plays no
// part.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/mlu/core/machine.h"

namespace presil::mlu {

// All that is not async is in program order. Some of that, such as a plain copy, has also ended
// before anything later starts. An async NRAM2NRAM is on the move or the compute stream, and a sync
// of either waits for it.
enum class Route : std::uint8_t { program, blocking, io, move, nram_move };
constexpr bool is_async(Route route) { return route >= Route::io; }

// An echo is a read of what the task itself has written.
enum class Mode : std::uint8_t { read, echo, write, atomic };
constexpr bool is_read(Mode mode) { return mode == Mode::read || mode == Mode::echo; }
constexpr bool conflict(Mode one, Mode other) {
  if (is_read(one) && is_read(other)) return false;
  return one != Mode::atomic || other != Mode::atomic;
}
constexpr const char* verb_of(Mode mode) {
  return is_read(mode) ? "reads" : (mode == Mode::write ? "writes" : "updates");
}

// One access, as the shadow remembers it.
struct Touch {
  std::uint32_t job;
  std::uint32_t tick;
  std::uint32_t site;
  std::uint16_t core;
  Route route;
  Mode mode;

  bool operator==(const Touch&) const = default;
  [[nodiscard]] bool same_task(const Touch& other) const {
    return job == other.job && core == other.core;
  }
};

class Order {
 public:
  void begin(const Launch& launch, const Chip& chip);
  void task_begins(const Core& core);
  void barrier_released(std::span<Core* const> cores);

  // Applies what the operation waits for before it starts. True if the core's clock has ticked.
  bool wait(const Core& core, const Operation& operation);
  static Route route_of(const Operation& operation);
  // The core's work in program order has ended, since a blocking operation has needed some of it.
  void finish_program_work(const Core& core);
  // Has its latest tick waited for all such work?
  [[nodiscard]] bool has_finished_program_work(const Core& core) const {
    const Clock& clock = clocks_[core.own_copy];
    return std::ranges::min(clock.ended[index(Route::program)]) == clock.tick;
  }
  // As __sync() does.
  void finish_all_work(const Core& core);

  [[nodiscard]] Touch touch(const Core& core, std::uint32_t site, Route route, Mode mode) const {
    const Clock& clock = clocks_[core.own_copy];
    return {clock.job, clock.tick, site, static_cast<std::uint16_t>(core.own_copy), route, mode};
  }

  // `now` is the latest of its core.
  [[nodiscard]] bool before(const Touch& earlier, const Touch& now) const {
    if (earlier.job != now.job) return false;
    const Clock& clock = clocks_[now.core];
    if (earlier.core != now.core) return earlier.tick < clock.known[clocks_[earlier.core].member];
    return earlier.tick < clock.ended[index(earlier.route)][index(now.route)];
  }
  // Whatever its core starts from now on comes after it.
  [[nodiscard]] bool is_behind(const Touch& touch) const {
    return touch.tick < std::ranges::min(clocks_[touch.core].ended[index(touch.route)]);
  }
  [[nodiscard]] bool has_ended(const Touch& touch) const {
    return clocks_[touch.core].job != touch.job;
  }

  // Of two accesses of one task that before() does not order.
  [[nodiscard]] bool is_likely_before(const Touch& earlier, const Touch& now) const {
    return earlier.tick < clocks_[now.core].likely_ended[index(earlier.route)][index(now.route)];
  }
  // The same for all accesses between two of the core's barriers.
  [[nodiscard]] std::uint32_t barriers_passed(const Core& core) const {
    return clocks_[core.own_copy].barriers;
  }
  // The access with the earliest tick that no later access can tell from its own.
  [[nodiscard]] Touch simplified(Touch touch) const;

  [[nodiscard]] std::string name_of_core(const Touch& touch, const Touch& now) const;
  // What would order two accesses that are not.
  [[nodiscard]] std::string remedy(const Touch& earlier, const Touch& now) const;

 private:
  static constexpr std::size_t routes = 5;
  using Routes = unsigned;  // a bit for each
  // Work of one route from before this tick ends before new work of another starts.
  using Ended = std::array<std::array<std::uint32_t, routes>, routes>;

  struct Clock {
    std::uint32_t job = 0;
    std::uint32_t tick = 0;
    std::uint32_t barriers = 0;
    int member = 0;
    Ended ended{};
    Ended likely_ended{};
    std::vector<std::uint32_t> known;  // the same for each member of the job
  };

  static constexpr std::size_t index(Route route) { return static_cast<std::size_t>(route); }
  static constexpr void raise(Ended& ended, Routes earlier, Routes later, std::uint32_t tick);
  static void fence(Clock& clock, Routes earlier, Routes later);
  static void block(Clock& clock, const Operation& operation);
  static void sync(Clock& clock, const Operation& operation);

  JobShape shape_;
  int width_ = 1;
  std::vector<Clock> clocks_;
};

}  // namespace presil::mlu
