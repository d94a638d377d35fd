// Which work of the queues has surely ended before something else starts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace presil::cnrt {

// Queues count from 1 in the order of their creation.
using QueueId = std::uint64_t;
inline constexpr QueueId default_queue_id = 0;

// A launch, a copy or a fill. Those of each queue count from 1.
struct WorkId {
  QueueId queue = default_queue_id;
  std::uint64_t number = 0;
};

// As a number: all that the queue has had so far.
inline constexpr std::uint64_t all_work = UINT64_MAX;

// For each queue, its work up to some number.
class VectorClock {
 public:
  [[nodiscard]] std::uint64_t number_of(QueueId queue) const {
    const auto found = numbers_.find(queue);
    return found != numbers_.end() ? found->second : 0;
  }
  [[nodiscard]] bool includes(WorkId work) const { return work.number <= number_of(work.queue); }
  [[nodiscard]] bool includes(const VectorClock& other) const {
    return std::ranges::all_of(other.numbers_, [this](const auto& entry) {
      return includes({entry.first, entry.second});
    });
  }

  // Adds the work, and all before it in its queue.
  void add(WorkId work) {
    std::uint64_t& number = numbers_[work.queue];
    number = std::max(number, work.number);
  }
  void add(const VectorClock& other) {
    for (const auto& [queue, number] : other.numbers_) add({queue, number});
  }
  void forget(QueueId queue) { numbers_.erase(queue); }

  [[nodiscard]] const std::map<QueueId, std::uint64_t>& numbers() const { return numbers_; }

 private:
  std::map<QueueId, std::uint64_t> numbers_;
};

}  // namespace presil::cnrt
