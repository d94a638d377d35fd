#include "sim/mlu_checks/races.h"

#include <fmt/core.h>

#include <cstring>

#include "sim/mlu_checks/wording.h"

namespace presil::mlu {
namespace {

constexpr std::size_t least_garbage = 1 << 14;  // touches

bool is_read(Mode mode) { return mode == Mode::read || mode == Mode::echo; }

bool conflict(Mode one, Mode other) {
  if (is_read(one) && is_read(other)) return false;
  return one != Mode::atomic || other != Mode::atomic;
}

const char* verb_of(Mode mode) {
  return is_read(mode) ? "reads" : (mode == Mode::write ? "writes" : "updates");
}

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

void Races::end() {
  shadow_.clear();
  histories_.clear();
  collect_at_ = least_garbage;
}

void Races::forget(const Object& object) {
  shadow_.update(word(object.begin), word(object.begin + object.bytes),
                 [](Histories::Id old, auto, auto) { return old == 0 ? 0 : Histories::empty; });
}

void Races::access(const Event& event) {
  if (histories_.touches() > collect_at_) collect_garbage();
  Step last{.from = Shadow::mixed};
  std::int64_t offset = 0;
  const Region region = event.access.region.joined();
  region.for_each([&](std::int64_t start, std::int64_t bytes) {
    shadow_.update(start, start + bytes,
                   [&](Histories::Id from, Shadow::Address begin, Shadow::Address end) {
                     if (from == last.from) return last.to;
                     const Step& step = steps_[slot(event.key, from)];
                     if (step.key != event.key || step.from != from || step.era != era_) {
                       return advance(event, from, {begin, end, offset + word(as(begin)) - start});
                     }
                     last = step;
                     return step.to;
                   });
    offset += bytes;
  });
  if (clashes_.empty()) return;
  for (const Clash& clash : std::exchange(clashes_, {})) report_clash(event, clash);
}

// Several cores may store the same value, and then each read it.
void Races::find_clashes(const Event& event, const Touch& now, std::span<const Touch> history,
                         const Run& run) {
  std::optional<bool> unchanged;
  for (const Touch& earlier : history) {
    if (!conflict(earlier.mode, now.mode) || order_.before(earlier, now)) continue;
    const bool others = !earlier.same_task(now);
    if (others && is_read(now.mode) && earlier.mode == Mode::write &&
        std::ranges::any_of(history, [&](const Touch& twin) {
          return twin.mode == Mode::write && order_.before(twin, now);
        })) {
      continue;
    }
    bool same_value = others && now.mode == Mode::write && event.bytes != nullptr &&
                      (earlier.mode == Mode::write || earlier.mode == Mode::echo);
    if (same_value && !unchanged) {
      unchanged = holds_already(*event.bytes, run.offset, word(as(run.begin)),
                                static_cast<std::int64_t>(run.end - run.begin));
    }
    same_value = same_value && *unchanged;
    if (same_value && earlier.mode == Mode::echo) continue;
    const auto known = std::ranges::find_if(clashes_, [&](const Clash& clash) {
      return clash.earlier.site == earlier.site && clash.same_value == same_value &&
             clash.earlier.same_task(now) != others;
    });
    if (known == clashes_.end()) {
      clashes_.push_back({earlier, same_value, run.begin, run.end});
    } else if (known->end == run.begin && known->earlier == earlier) {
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

  // What is before the new access, and conflicts with no more than it does, need not be kept. Of
  // jobs that have ended, one access of each mode races with all that any of them would.
  next_.clear();
  unsigned ended_modes = 0;
  int other_jobs = 0;
  for (const Touch& earlier : history) {
    const bool alike = earlier.mode == now.mode;
    if (now.mode == Mode::write && !rewrites_) break;
    if ((alike || now.mode == Mode::write) && order_.before(earlier, now)) continue;
    if (order_.has_ended(earlier)) {
      const unsigned bit = 1U << static_cast<unsigned>(earlier.mode);
      if ((std::exchange(ended_modes, ended_modes | bit) & bit) != 0) continue;
    }
    if (alike && std::ranges::any_of(next_, [&](const Touch& kept) {
          return kept.mode == now.mode && kept.job != earlier.job;
        })) {
      ++other_jobs;
    }
    next_.push_back(earlier);
  }
  // Nor need a third job's reads, since any writer is in another job than one of two readers.
  if (other_jobs == 0 || now.mode == Mode::write) next_.push_back(now);
  const Histories::Id to = histories_.add(next_);
  if (!rewrites_) steps_[slot(event.key, from)] = {event.key, era_, from, to};
  return to;
}

void Races::report_clash(const Event& event, const Clash& clash) {
  const Touch now = order_.touch(event.core, event.site, event.route, event.mode);
  const Touch& earlier = clash.earlier;
  const bool streams = earlier.same_task(now);
  const auto [known, added] =
      reported_.try_emplace({now.site, earlier.site, streams, clash.same_value});
  Finding& finding = known->second;
  if (added) {
    const Object& object = *memory_.find(clash.begin);
    const Site& other = sites_[earlier.site];
    const std::string mine =
        fmt::format("{}: {} {} {}", event.core.name(), doer(sites_[now.site].builtin),
                    verb_of(now.mode), bytes_of(object, clash.begin, clash.end));
    const std::string who =
        streams ? fmt::format("an earlier {}",
                              other.builtin != nullptr ? other.builtin->name : "plain access")
                : order_.name_of_core(earlier);
    finding = {
        .kind = streams ? Kind::stream_race : Kind::core_race,
        .severity = clash.same_value ? Severity::warning : Severity::error,
        .rule = fmt::format("{} {}", earlier.site, clash.same_value),
        .message = fmt::format("{}, which {} {}{} no {} between", mine, who, verb_of(earlier.mode),
                               clash.same_value ? " too, with the same value and" : " with",
                               streams ? "sync" : "barrier"),
        .fix = clash.same_value ? "let one core store it" : order_.remedy(earlier, now),
        .stack = event.core.stack(),
        .others = {{fmt::format("{} {} them here", doer(other.builtin), verb_of(earlier.mode)),
                    other.stack}}};
    add_lifetime(finding, object);
  }
  report_again(sink_, event.core, finding);
}

// Keeps the histories that some byte still has.
void Races::collect_garbage() {
  Histories live;
  std::vector<Histories::Id> renamed(histories_.count());
  shadow_.rename([&](Histories::Id old) {
    if (renamed[old] == 0) renamed[old] = live.add(histories_[old]);
    return renamed[old];
  });
  histories_ = std::move(live);
  collect_at_ = least_garbage + 2 * histories_.touches() + shadow_.entries() / 8;
  ++era_;
}

}  // namespace presil::mlu
