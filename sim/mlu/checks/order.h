// Happens-before within one launch: which earlier accesses have surely ended when a new one starts.
//
// Each core has a clock that ticks at its syncs and barriers. Within a core, a route is first in,
// first out, and a sync orders routes. Between cores only barriers give order, by vector clocks.
// The order in which the simulator happens to run the cores plays no part.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "models/mlu/core/machine.h"

namespace presil::mlu {

// All that is not async is in program order. An async NRAM2NRAM is in the move stream's queue, but
// a sync of the compute stream waits for it too.
enum class Route : std::uint8_t { program, io, move, nram_move };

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

  // Of one core's accesses. Cambricon's header makes an async NRAM2NRAM a plain one, and its own
  // kernels rely on that. Its later guide does not.
  static bool is_disputed(const Touch& one, const Touch& other) {
    return std::min(one.route, other.route) == Route::program &&
           std::max(one.route, other.route) == Route::nram_move;
  }
  // The access with the earliest tick that no later access can tell from its own.
  [[nodiscard]] Touch simplified(Touch touch) const;

  [[nodiscard]] std::string name_of_core(const Touch& touch, const Touch& now) const;
  // What would order two accesses that are not.
  [[nodiscard]] std::string remedy(const Touch& earlier, const Touch& now) const;

 private:
  static constexpr std::size_t routes = 4;
  using Routes = unsigned;  // a bit for each

  struct Clock {
    std::uint32_t job = 0;
    std::uint32_t tick = 0;
    int member = 0;
    // Work of one route from before this tick ends before new work of another starts.
    std::array<std::array<std::uint32_t, routes>, routes> ended{};
    std::vector<std::uint32_t> known;  // the same for each member of the job
  };

  static std::size_t index(Route route) { return static_cast<std::size_t>(route); }
  static void fence(Clock& clock, Routes earlier, Routes later);

  JobShape shape_;
  int width_ = 1;
  std::vector<Clock> clocks_;
};

}  // namespace presil::mlu
