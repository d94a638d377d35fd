// Finds two accesses to the same byte, not both reads or both atomics, that nothing orders: of one
// core's streams (stream-race) or of two cores (core-race).
//
// Each byte has a history: its last write, and those accesses since that a later one could still
// race with. An access turns one history into another, and between two ticks of a core's clock it
// always does so alike, so the step is remembered, and a race in it is reported once. After a
// stream-race the core goes on as if the missing sync were there.
#pragma once

#include <map>
#include <optional>

#include "sim/mlu/checks/buffer_use.h"
#include "sim/mlu/checks/histories.h"
#include "sim/mlu/checks/shadow.h"
#include "sim/mlu/checks/sites.h"

namespace presil::mlu {

class Races {
 public:
  Races(const Sink& sink, Memory& memory, Sites& sites);

  void begin(const Launch& launch, const Chip& chip);
  void end();
  // Of the launch that has just ended.
  std::vector<BufferUse> take_uses() { return std::move(uses_); }
  void task_begins(const Core& core);
  void forget(const Object& object);  // a new task has it
  void turn_begins() { era_ += era_step; }
  void barrier_released(std::span<Core* const> cores);
  void wait(const Core& core, const Operation& operation) {
    if (order_.wait(core, operation)) ticked(core);
  }

  struct Event {
    const Core& core;
    const Object& object;  // has all of the region
    const Region& region;
    Sites::Id site;
    Route route;
    Mode mode;
    std::uint64_t key;    // stands for the site, the route and the mode
    const Region* bytes;  // what a write stores, if that is known
    bool is_plain;
  };
  void access(const Event& event);

  // Takes an access of 1, 2, 4 or 8 aligned bytes if its step is known. With `splits` it takes
  // more, and calls other functions.
  template <unsigned bytes, bool splits>
  [[gnu::always_inline]] bool repeat(Shadow::Address at, std::uint64_t key) {
    Shadow::Leaf<bytes> leaf = shadow_.leaf<bytes>(at);
    const Step& step = steps_[slot(key, leaf.value)];
    if (step.key != key + era_ || step.from != leaf.value) return false;
    if (step.to == leaf.value) return true;
    if (leaf.own == nullptr) {
      // The object of an unused page may be hidden, or have reads that wait.
      if (!splits || shadow_.is_unused(at)) return false;
      leaf = shadow_.part<bytes>(at);
    }
    leaf.set(step.to);
    return true;
  }

 private:
  struct Step {
    std::uint64_t key = 0;  // plus the era
    Histories::Id from = 0;
    Histories::Id to = 0;
  };
  // Builtins' reads of a buffer are only listed, until it has another access or the list is long.
  struct Reads {
    Deferred waiting;
    bool entered = false;
  };
  // In a core's own memories, work in program order can race only with async work that is under
  // way or comes before the next sync. So that of many segments waits until there is some.
  struct Own {
    struct Async {
      std::int64_t low, high;
      Touch touch;
    };
    std::vector<Async> under_way;  // one may stand for several of its route
    Deferred waiting;
    bool has_program_work = false;  // that no sync has waited for
  };
  struct Clash {
    Touch earlier;
    bool same_value;
    bool is_likely_ordered;
    Shadow::Address begin;
    Shadow::Address end;
  };
  struct Run {
    Shadow::Address begin;
    Shadow::Address end;
    std::int64_t offset;  // within the access
  };

  static constexpr std::uint64_t era_step = 0x9e3779b97f4a7c15;
  static constexpr std::size_t step_count = 1024;
  static std::size_t slot(std::uint64_t key, Histories::Id from) {
    return (key + from * 0x61) & (step_count - 1);
  }

  void ticked(const Core& core);
  bool defer_read(const Event& event);
  bool defer_own(const Event& event);
  void enter(Deferred& deferred);
  void follow(const Event& event, const Region& region);
  void settle(const Event& event);
  template <typename Before>
  Histories::Id extend(std::span<const Touch> history, const Touch& now, Before before);
  Histories::Id advance(const Event& event, Histories::Id from, const Run& run);
  void find_clashes(const Event& event, const Touch& now, std::span<const Touch> history,
                    const Run& run);
  void report_clash(const Event& event, const Clash& clash);
  void collect_garbage();
  void list_uses();

  Shadow shadow_;
  std::uint64_t era_ = era_step;  // changes when a remembered step may no longer hold
  std::array<Step, step_count> steps_;
  const Sink& sink_;
  const Memory& memory_;
  Sites& sites_;
  Order order_;
  Histories histories_;
  std::size_t collect_at_;
  std::unordered_map<const Object*, Reads> reads_;
  std::size_t offset_bytes_ = 0;  // that those have listed
  std::vector<Own> own_;
  std::vector<BufferUse> uses_;
  std::vector<Touch> next_;
  std::vector<Clash> clashes_;       // of the access in hand
  bool needs_program_work_ = false;  // it is blocking, and uses bytes of unfinished work
  bool rewrites_ = false;            // it stores what another core has stored there
  std::map<std::array<std::uint32_t, 4>, Finding> reported_;
};

}  // namespace presil::mlu
