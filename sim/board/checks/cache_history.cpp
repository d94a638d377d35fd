#include "sim/board/checks/cache_history.h"

#include <utility>

namespace presil::fpga {

bool CacheHistory::Call::note(Range covered, const Origin& at) {
  if (covered.empty() && !range.empty()) return false;
  made = true;
  range = covered;
  origin = at;
  return true;
}

CacheHistory::Excuse CacheHistory::Call::excuse(const Allocation& buffer, const char* noun,
                                                const char* participle, const char* reason,
                                                const std::string& detail) const {
  const std::string label =
      !made           ? fmt::format("buffer {} has never been {}", buffer.number, participle)
      : range.empty() ? fmt::format("its last {} had a length of 0", noun)
                      : fmt::format("its last {} covered {}{}", noun, bytes_text(range), detail);
  return {fmt::format("{} {} {}", mark_of(buffer.allocated), mark_of(origin), reason),
          origin.labelled(label)};
}

void CacheHistory::invalidated(Range range, const Origin& origin, std::uint64_t last_operation,
                               const Job* pending) {
  if (!invalidate_.note(range, origin)) return;
  last_operation_ = last_operation;
  if (pending == nullptr || !pending->finished) return;
  if (std::exchange(lucky_operation_, pending->operation.number) != pending->operation.number)
    lucky_ = range;
  lucky_ = {std::min(lucky_.begin, range.begin), std::max(lucky_.end, range.end)};
}

CacheHistory::Excuse CacheHistory::why_unflushed(const Allocation& buffer, Range bytes) const {
  const bool missed = (flush_.range & bytes).empty();
  return flush_.excuse(buffer, "flush", "flushed", missed ? "short" : "early",
                       missed ? " only" : ", but came before the write");
}

CacheHistory::Excuse CacheHistory::why_stale(const Allocation& buffer, Range bytes,
                                             const Job& writer) const {
  const std::uint64_t number = writer.operation.number;
  const auto excuse = [&](const char* reason, const std::string& detail) {
    return invalidate_.excuse(buffer, "invalidate", "invalidated", reason, detail);
  };
  if (last_operation_ < number) {
    return excuse("before", fmt::format(", but came before operation {} started", number));
  }
  if (was_lucky(bytes, writer)) {
    return excuse(
        "unseen",
        fmt::format(", but came before the program had read operation {}'s interrupt", number));
  }
  if ((invalidate_.range & bytes).empty()) return excuse("short", " only");
  return excuse("during", fmt::format(", but came while operation {} was running", number));
}

bool CacheHistory::was_lucky(Range bytes, const Job& writer) const {
  return lucky_operation_ == writer.operation.number && (lucky_ & bytes) == bytes;
}

}  // namespace presil::fpga
