// A buffer's latest flush and invalidate, and why they did not help.
#pragma once

#include "sim/board/checks/messages.h"

namespace presil::fpga {

class CacheHistory {
 public:
  struct Excuse {
    std::string key;  // tells bugs apart that show at one place
    RelatedLocation party;
  };

  void flushed(Range range, const Origin& origin) { flush_.note(range, origin); }
  // `pending` is an operation that writes there, if the program has not seen its end.
  void invalidated(Range range, const Origin& origin, std::uint64_t last_operation,
                   const Job* pending);

  [[nodiscard]] Excuse why_unflushed(const Allocation& buffer, Range bytes) const;
  [[nodiscard]] Excuse why_stale(const Allocation& buffer, Range bytes, const Job& writer) const;
  // Did an invalidate give the CPU these bytes, only because the operation happened to be over?
  [[nodiscard]] bool was_lucky(Range bytes, const Job& writer) const;

 private:
  struct Call {
    bool made = false;
    Range range;
    Origin origin;

    // An empty one counts only if there was no other.
    bool note(Range covered, const Origin& at);
    [[nodiscard]] Excuse excuse(const Allocation& buffer, const char* noun, const char* participle,
                                const char* reason, const std::string& detail) const;
  };

  Call flush_;
  Call invalidate_;
  std::uint64_t last_operation_ = 0;  // that had started before the invalidate
  std::uint64_t lucky_operation_ = 0;
  Range lucky_;
};

}  // namespace presil::fpga
