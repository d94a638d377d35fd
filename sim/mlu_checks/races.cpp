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
      sites_(sites),
      collect_at_(least_garbage) {}

void Races::end() {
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

bool Races::postpone(const Event& event) {
  Reads& reads = reads_[&event.object];
  if (reads.entered) return false;
  const std::size_t listed = reads.waiting.size() * sizeof(reads.waiting.front());
  if (event.mode == Mode::read && !event.is_plain && event.region.offsets == nullptr &&
      listed < event.object.bytes / 4 + 4096) {
    reads.waiting.emplace_back(event.region,
                               order_.touch(event.core, event.site, event.route, event.mode));
    return true;
  }
  reads.entered = true;
  for (const auto& [region, read] : std::exchange(reads.waiting, {})) {
    if (histories_.touches() > collect_at_) collect_garbage();
    const Touch touch = order_.simplified(read);
    const auto is_before = [&](const Touch& earlier) {
      return earlier.same_task(touch) && earlier.route == touch.route;
    };
    Step last{.from = Shadow::mixed};
    region.joined().for_each([&](std::int64_t begin, std::int64_t bytes) {
      shadow_.update(begin, begin + bytes, [&](Histories::Id from, auto, auto) {
        if (from != last.from) last = {0, from, extend(histories_[from], touch, is_before)};
        return last.to;
      });
    });
  }
  return false;
}

void Races::access(const Event& event) {
  if (event.object.space == Space::gdram && postpone(event)) return;
  if (histories_.touches() > collect_at_) collect_garbage();
  Step last{.from = Shadow::mixed};
  std::int64_t offset = 0;
  event.region.joined().for_each([&](std::int64_t start, std::int64_t bytes) {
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
      unchanged = holds_already(*event.bytes, run.offset, static_cast<std::int64_t>(run.begin),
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

  const Histories::Id to =
      now.mode == Mode::write && !rewrites_
          ? histories_.add({&now, 1})
          : extend(history, now, [&](const Touch& earlier) { return order_.before(earlier, now); });
  // A builtin's race is followed through all its bytes.
  if (!rewrites_ && (event.is_plain || clashes_.empty()))
    steps_[slot(event.key, from)] = {event.key + era_, from, to};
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
    const Object& object = event.object;
    const Site& other = sites_[earlier.site];
    const std::string mine =
        fmt::format("{}: {} {} {}", event.core.name(), doer(sites_[now.site].builtin),
                    verb_of(now.mode), bytes_of(object, clash.begin, clash.end));
    const std::string who =
        streams ? fmt::format("an earlier {}",
                              other.builtin != nullptr ? other.builtin->name : "plain access")
                : order_.name_of_core(earlier, now);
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
    if (streams && Order::is_disputed(earlier, now)) {
      finding.severity = Severity::warning;
      finding.fix +=
          "; chips may run an async NRAM2NRAM in program order, but that is not promised";
    }
    add_lifetime(finding, object);
  }
  report_again(sink_, event.core, finding);
}

// Keeps the histories that some byte still has, and merges those that have become alike.
void Races::collect_garbage() {
  Histories live;
  std::vector<Histories::Id> renamed(histories_.count());
  shadow_.rename([&](Histories::Id old) {
    if (renamed[old] != 0) return renamed[old];
    next_.clear();
    for (const Touch& touch : histories_[old]) next_.push_back(order_.simplified(touch));
    return renamed[old] = live.add(next_);
  });
  histories_ = std::move(live);
  collect_at_ = least_garbage + 2 * histories_.touches() + shadow_.entries() / 16;
  era_ += era_step;
}

}  // namespace presil::mlu
