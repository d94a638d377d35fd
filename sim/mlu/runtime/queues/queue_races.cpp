#include "sim/mlu/runtime/queues/queue_races.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "sim/mlu/checks/host_side.h"
#include "sim/mlu/checks/messages.h"

namespace presil::mlu {
namespace {

constexpr std::size_t max_listed_bytes = 64 << 20;

}  // namespace

std::vector<QueueRaces::Race> QueueRaces::find_races(const cnrt::VectorClock& after,
                                                     const std::vector<BufferUse>& uses) {
  const auto race_with = [&](Queue& queue, std::uint64_t finished) -> std::optional<Race> {
    for (const BufferUse& use : uses) {
      const auto buffer = queue.buffers.find(use.object);
      if (buffer == queue.buffers.end()) continue;
      for (auto& [mode, accesses] : buffer->second) {
        if (!conflict(mode, use.mode)) continue;
        if (auto overlap = accesses.find(use.regions, finished)) return Race{use, mode, *overlap};
      }
    }
    return std::nullopt;
  };
  std::vector<Race> races;
  for (auto& [id, queue] : queues_) {
    if (after.includes(queue.latest->id)) continue;
    const std::uint64_t finished = std::max(queue.finished, after.number_of(id));
    if (const std::optional<Race> race = race_with(queue, finished)) races.push_back(*race);
  }
  std::vector<Race> last_races;
  cnrt::VectorClock covered;
  // Queues that have waited for more come first, since a wait for them stands for the others.
  std::vector<const Race*> in_order;
  in_order.reserve(races.size());
  for (const Race& race : races) in_order.push_back(&race);
  std::ranges::sort(in_order, std::greater{}, [&](const Race* race) {
    const cnrt::VectorClock before = all_before_end(race->earlier.work->id.queue);
    return std::ranges::count_if(
        races, [&](const Race& other) { return before.includes(other.earlier.work->id); });
  });
  for (const Race* race : in_order) {
    if (covered.includes(race->earlier.work->id)) continue;
    covered.add(all_before_end(race->earlier.work->id.queue));
    last_races.push_back(*race);
  }
  return last_races;
}

cnrt::VectorClock QueueRaces::all_before_end(cnrt::QueueId id) const {
  const auto found = queues_.find(id);
  if (found == queues_.end()) return {};
  cnrt::VectorClock work = found->second.waited;
  work.add(found->second.assumed);
  work.add(found->second.latest->id);
  return work;
}

void QueueRaces::report(const std::string& subject, const char* verb, const Race& race,
                        std::string fix) {
  const auto& [work, begin, end] = race.earlier;
  const Object* const object = race.use.object;
  const std::string bytes = object != nullptr ? bytes_of(*object, begin, end)
                                              : fmt::format("{} bytes of host memory", end - begin);
  Finding finding{.kind = Kind::queue_race,
                  .rule = work->name,
                  .message = fmt::format("{} {} {}, which {} {} with no wait between", subject,
                                         verb != nullptr ? verb : verb_of(race.use.mode), bytes,
                                         work->description(), verb_of(race.earlier_mode)),
                  .fix = std::move(fix),
                  .stack = host_stack(),
                  .others = {work->location()}};
  if (object != nullptr) add_lifetime(finding, *object);
  sink_(finding);
}

void QueueRaces::submit(const WorkPointer& work, const cnrt::VectorClock& after,
                        std::vector<BufferUse> uses) {
  Queue& own = queues_[work->id.queue];
  own.latest = work;
  if (queues_.size() > 1) {
    own.waited = after;
    for (const auto& [id, queue] : queues_) {
      if (&queue != &own && after.number_of(id) != 0) own.assumed.add(queue.assumed);
    }
    cnrt::VectorClock known = after;
    known.add(own.assumed);
    for (const Race& race : find_races(known, uses)) {
      const cnrt::QueueId other = race.earlier.work->id.queue;
      report(work->description(), nullptr, race,
             fmt::format("use one queue, or call cnrtPlaceNotifier on {} and then "
                         "cnrtQueueWaitNotifier on {}",
                         queue_name(other), queue_name(work->id.queue)));
      own.assumed.add(all_before_end(other));
    }
  }

  for (BufferUse& use : uses) {
    listed_bytes_ += own.buffers[use.object][use.mode].add(work, std::move(use.regions));
  }
  if (listed_bytes_ <= max_listed_bytes) return;
  listed_bytes_ = 0;
  for (auto& [id, queue] : queues_) {
    for (auto& [object, buffer] : queue.buffers) {
      for (auto& [mode, accesses] : buffer) accesses.enter_lists();
    }
  }
}

cnrt::VectorClock QueueRaces::report_for_host(std::string_view function, const char* verb,
                                              const std::vector<Race>& races) {
  cnrt::VectorClock missing;
  for (const Race& race : races) {
    const cnrt::QueueId other = race.earlier.work->id.queue;
    report(std::string(function), verb, race,
           fmt::format("call cnrtQueueSync first; {} does not wait for {}", function,
                       queue_name(other)));
    missing.add(all_before_end(other));
  }
  return missing;
}

cnrt::VectorClock QueueRaces::call(std::string_view function, const cnrt::VectorClock& after,
                                   const std::vector<BufferUse>& uses) {
  return report_for_host(function, nullptr, find_races(after, uses));
}

cnrt::VectorClock QueueRaces::release(std::string_view function, const Object* object,
                                      const Region& bytes) {
  if (queues_.empty()) return {};
  const std::vector uses{use_of(object, Mode::write, bytes)};
  return report_for_host(function, "frees", find_races({}, uses));
}

void QueueRaces::destroy(cnrt::QueueId id) {
  for (auto& [other, queue] : queues_) queue.assumed.forget(id);
  const auto found = queues_.find(id);
  if (found == queues_.end()) return;
  const Work& work = *found->second.latest;
  sink_({.kind = Kind::queue_race,
         .rule = "destroy",
         .message = fmt::format("cnrtQueueDestroy destroys {}, where {} may not have finished",
                                queue_name(id), work.name),
         .fix = "call cnrtQueueSync first; cnrtQueueDestroy does not wait",
         .stack = host_stack(),
         .others = {work.location()}});
}

cnrt::VectorClock QueueRaces::finish(cnrt::WorkId work) {
  const auto found = queues_.find(work.queue);
  if (found == queues_.end() || work.number <= found->second.finished) return {};
  Queue& queue = found->second;
  cnrt::VectorClock assumed = std::exchange(queue.assumed, {});
  if (work.number >= queue.latest->id.number) {
    queues_.erase(found);
    if (queues_.empty()) listed_bytes_ = 0;
    return assumed;
  }
  queue.finished = work.number;
  const auto has_finished = [&](const auto& entry) { return entry.second.latest() <= work.number; };
  for (auto& [object, buffer] : queue.buffers) std::erase_if(buffer, has_finished);
  std::erase_if(queue.buffers, [](const auto& entry) { return entry.second.empty(); });
  return assumed;
}

void QueueRaces::forget(const Object& object) {
  for (auto& [id, queue] : queues_) queue.buffers.erase(&object);
}

}  // namespace presil::mlu
