#include "sim/mlu/checks/races.h"

#include <cstring>

namespace presil::mlu {
namespace {

constexpr std::size_t least_garbage = 1 << 14;  // touches
constexpr std::size_t max_own_bytes = 1 << 20;
constexpr std::size_t max_under_way = 16;

bool holds_already(const Region& values, std::int64_t offset, std::int64_t at, std::int64_t bytes) {
  bool same = true;
  values.for_part(offset, offset + bytes, [&](std::int64_t begin, std::int64_t count) {
    same = same && std::memcmp(as(begin), as(at), count) == 0;
    at += count;
  });
  return same;
}

}  // namespace

Races::Races(const Sink& sink, Memory& memory, Sites& sites)
    : shadow_(memory.begin(), Memory::arena_bytes, true),
      sink_(sink),
      memory_(memory),
      sites_(sites),
      collect_at_(least_garbage) {}

void Races::begin(const Launch& launch, const Chip& chip) {
  order_.begin(launch, chip);
  own_.resize(chip.clusters * JobShape::cluster_width);
}

void Races::task_begins(const Core& core) {
  order_.task_begins(core);
  own_[core.own_copy].under_way.clear();
  own_[core.own_copy].waiting.clear();
  own_[core.own_copy].has_program_work = false;
}

void Races::barrier_released(std::span<Core* const> cores) {
  order_.barrier_released(cores);
  for (const Core* core : cores) ticked(*core);
}

void Races::end() {
  list_uses();
  offset_bytes_ = 0;
  shadow_.clear();
  histories_.clear();
  reads_.clear();
  collect_at_ = least_garbage;
}

void Races::forget(const Object& object) {
  shadow_.update(word(object.begin), word(object.begin + object.bytes),
                 [](Histories::Id old, auto, auto) { return old == 0 ? 0 : Histories::empty; });
}

// What is before the new access, and conflicts with no more than it does, need not be kept. Of jobs
// that have ended, one access of each mode races with all that any of them would. Nor are a third
// job's reads needed, since any writer is in another job than one of two readers.
template <typename Before>
Histories::Id Races::extend(std::span<const Touch> history, const Touch& now, Before before) {
  next_.clear();
  unsigned ended_modes = 0;
  const Touch* alike = nullptr;
  bool two_jobs = false;
  for (const Touch& earlier : history) {
    if ((earlier.mode == now.mode || now.mode == Mode::write) && before(earlier)) continue;
    if (order_.has_ended(earlier)) {
      const unsigned bit = 1U << static_cast<unsigned>(earlier.mode);
      if ((std::exchange(ended_modes, ended_modes | bit) & bit) != 0) continue;
    }
    if (earlier.mode == now.mode) {
      two_jobs |= alike != nullptr && alike->job != earlier.job;
      alike = &earlier;
    }
    next_.push_back(earlier);
  }
  if (!two_jobs || now.mode == Mode::write) next_.push_back(now);
  return histories_.add(next_);
}

// None of them races with anything so far.
void Races::enter(Deferred& deferred) {
  deferred.drain([&](const Region& region, const Touch& made) {
    if (histories_.touches() > collect_at_) collect_garbage();
    const Touch touch = order_.simplified(made);
    const auto is_before = [&](const Touch& earlier) {
      return earlier.same_task(touch) && earlier.route == touch.route && earlier.tick <= made.tick;
    };
    Step last{.from = Shadow::mixed};
    region.joined().for_each([&](std::int64_t begin, std::int64_t bytes) {
      shadow_.update(begin, begin + bytes, [&](Histories::Id from, auto, auto) {
        if (from != last.from) last = {0, from, extend(histories_[from], touch, is_before)};
        return last.to;
      });
    });
  });
}

bool Races::defer_read(const Event& event) {
  Reads& reads = reads_[&event.object];
  if (reads.entered) return false;
  if (event.mode == Mode::read && !event.is_plain && offset_bytes_ < Deferred::max_offset_bytes &&
      reads.waiting.bytes() < event.object.bytes / 4 + 4096) {
    offset_bytes_ -= reads.waiting.offset_bytes();
    reads.waiting.add(event.region, order_.touch(event.core, event.site, event.route, event.mode));
    offset_bytes_ += reads.waiting.offset_bytes();
    return true;
  }
  reads.entered = true;
  offset_bytes_ -= reads.waiting.offset_bytes();
  enter(reads.waiting);
  reads.waiting = {};
  return false;
}

bool Races::defer_own(const Event& event) {
  const Region& region = event.region;
  Own& own = own_[event.core.own_copy];
  if (event.route == Route::program) {
    own.has_program_work = true;
  } else if (own.waiting.may_overlap(region)) {
    enter(own.waiting);
  }
  if (!is_async(event.route) && region.segments() == 1) return false;
  const Touch touch = order_.touch(event.core, event.site, event.route, event.mode);
  const std::int64_t low = region.low();
  const std::int64_t high = region.high();
  if (is_async(event.route)) {
    const auto alike = std::ranges::find_if(
        own.under_way, [&](const Own::Async& each) { return each.touch.route == touch.route; });
    if (own.under_way.size() < max_under_way || alike == own.under_way.end()) {
      own.under_way.push_back({low, high, touch});
    } else {
      *alike = {std::min(low, alike->low), std::max(high, alike->high), touch};
    }
    return false;
  }
  if (std::ranges::any_of(own.under_way, [&](const Own::Async& each) {
        return each.low < high && low < each.high;
      })) {
    return false;
  }
  if (event.route == Route::blocking) {
    // Nothing later can race with it. If it needs unfinished work, its first segment mostly does.
    if (own.has_program_work) follow(event, {region.start(0), region.bytes});
    return !own.has_program_work;
  }
  if (own.waiting.bytes() + own.waiting.offset_bytes() > max_own_bytes) enter(own.waiting);
  own.waiting.add(region, touch);
  return true;
}

void Races::ticked(const Core& core) {
  era_ += era_step;
  Own& own = own_[core.own_copy];
  std::erase_if(own.under_way,
                [&](const Own::Async& each) { return order_.is_behind(each.touch); });
  if (!order_.has_finished_program_work(core)) return;
  own.has_program_work = false;
  own.waiting.clear();
}

void Races::access(const Event& event) {
  const Space space = event.object.space;
  if (space == Space::gdram ? defer_read(event) : space != Space::sram && defer_own(event)) return;
  follow(event, event.region);
}

void Races::follow(const Event& event, const Region& region) {
  if (histories_.touches() > collect_at_) collect_garbage();
  Step last{.from = Shadow::mixed};
  std::int64_t offset = 0;
  region.joined().for_each([&](std::int64_t start, std::int64_t bytes) {
    const std::int64_t done = std::exchange(offset, offset + bytes);
    if (bytes == 4 && start % 4 == 0 && repeat<4, true>(start, event.key)) return;
    if (bytes == 2 && start % 2 == 0 && repeat<2, true>(start, event.key)) return;
    shadow_.update(
        start, start + bytes, [&](Histories::Id from, Shadow::Address begin, Shadow::Address end) {
          if (from == last.from) return last.to;
          const Step& step = steps_[slot(event.key, from)];
          if (step.key != event.key + era_ || step.from != from) {
            return advance(event, from,
                           {begin, end, done + static_cast<std::int64_t>(begin - start)});
          }
          last = step;
          return step.to;
        });
  });
  if (needs_program_work_ || !clashes_.empty()) settle(event);
}

void Races::settle(const Event& event) {
  const Touch now = order_.touch(event.core, event.site, event.route, event.mode);
  bool lacks_sync = false;
  for (const Clash& clash : std::exchange(clashes_, {})) {
    const bool is_sure_stream_race = clash.earlier.same_task(now) && !clash.is_likely_ordered;
    if (!is_sure_stream_race || !lacks_sync) report_clash(event, clash);
    lacks_sync |= is_sure_stream_race;
  }
  const bool needs_program_work = std::exchange(needs_program_work_, false);
  if (lacks_sync) {
    order_.finish_all_work(event.core);
    ticked(event.core);
    access(event);  // again, as the first work after that sync
  } else if (needs_program_work) {
    order_.finish_program_work(event.core);
    ticked(event.core);
  }
}

// Several cores may store the same value, and then each read it.
void Races::find_clashes(const Event& event, const Touch& now, std::span<const Touch> history,
                         const Run& run) {
  std::optional<bool> unchanged;
  for (const Touch& earlier : history) {
    if (!conflict(earlier.mode, now.mode)) continue;
    const bool others = !earlier.same_task(now);
    if (now.route == Route::blocking && earlier.route == Route::program && !others) {
      needs_program_work_ |= !order_.is_behind(earlier);
    }
    if (order_.before(earlier, now)) continue;
    if (others && is_read(now.mode) && earlier.mode == Mode::write &&
        std::ranges::any_of(history, [&](const Touch& twin) {
          return twin.mode == Mode::write && order_.before(twin, now);
        })) {
      continue;
    }
    bool same_value = others && now.mode == Mode::write && event.bytes != nullptr &&
                      (earlier.mode == Mode::write || earlier.mode == Mode::echo);
    if (same_value && !unchanged) {
      unchanged = holds_already(*event.bytes, run.offset, static_cast<std::int64_t>(run.begin),
                                static_cast<std::int64_t>(run.end - run.begin));
    }
    same_value = same_value && *unchanged;
    if (same_value && earlier.mode == Mode::echo) continue;
    const bool is_likely_ordered = !others && order_.is_likely_before(earlier, now);
    const auto known = std::ranges::find_if(clashes_, [&](const Clash& clash) {
      return clash.earlier.site == earlier.site && clash.same_value == same_value &&
             clash.is_likely_ordered == is_likely_ordered && clash.earlier.same_task(now) != others;
    });
    if (known == clashes_.end()) {
      clashes_.push_back({earlier, same_value, is_likely_ordered, run.begin, run.end});
    } else if (known->end == run.begin && known->earlier.same_task(earlier)) {
      known->end = run.end;
    }
  }
  rewrites_ = unchanged.value_or(false);
}

Histories::Id Races::advance(const Event& event, Histories::Id from, const Run& run) {
  Touch now = order_.touch(event.core, event.site, event.route, event.mode);
  const std::span<const Touch> history = histories_[from];
  find_clashes(event, now, history, run);
  if (now.mode == Mode::read && std::ranges::any_of(history, [&](const Touch& earlier) {
        return earlier.mode == Mode::write && earlier.same_task(now);
      })) {
    now.mode = Mode::echo;
  }

  // A blocking read does not wait for an earlier read, so it cannot stand for it.
  const auto is_covered = [&](const Touch& earlier) {
    const bool may_outlast = now.route == Route::blocking && earlier.route == Route::program &&
                             earlier.same_task(now) && !order_.is_behind(earlier);
    return !may_outlast && order_.before(earlier, now);
  };
  const Histories::Id to = now.mode == Mode::write && !rewrites_ ? histories_.add({&now, 1})
                                                                 : extend(history, now, is_covered);
  // A builtin's race is followed through all its bytes.
  if (!rewrites_ && (event.is_plain || clashes_.empty()))
    steps_[slot(event.key, from)] = {event.key + era_, from, to};
  return to;
}

// Keeps the histories that some byte still has, and merges those that have become alike.
void Races::collect_garbage() {
  Histories live;
  std::vector<Histories::Id> renamed(histories_.count());
  shadow_.rename([&](Histories::Id old) {
    Histories::Id& known = renamed[Histories::index_of(old)];
    if (known != 0) return known;
    next_.clear();
    for (const Touch& touch : histories_[old]) next_.push_back(order_.simplified(touch));
    return known = live.add(next_);
  });
  histories_ = std::move(live);
  collect_at_ = least_garbage + 2 * histories_.touches() + shadow_.entries() / 16;
  era_ += era_step;
}

}  // namespace presil::mlu
