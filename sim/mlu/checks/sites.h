// Small numbers for the places in kernels that touch memory, and the way out for findings.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <unordered_map>

#include "models/mlu/core/core.h"

namespace presil::mlu {

struct Site {
  Stack stack;
  const Builtin* builtin;  // null for a plain access
};

class Sites {
 public:
  using Id = std::uint32_t;  // never 0

  // Where the core is now. A plain access is told by its two innermost calls, so it has no more.
  Id here(const Core& core, const Builtin* builtin) {
    const std::size_t depth = builtin != nullptr ? Core::deepest_stack : 2;
    auto key = ~static_cast<std::uint64_t>(word(builtin));
    core.for_each_call(core.entry_frame, depth, [&](std::uintptr_t call) {
      key = (key ^ key >> 29 ^ call) * 0x9e3779b97f4a7c15;
    });
    Recent& recent = recent_[key >> 56];
    if (recent.key != key) recent = {key, find(key, core, builtin, depth)};
    return recent.id;
  }
  const Site& operator[](Id id) const { return sites_[id - 1]; }

 private:
  struct Recent {
    std::uint64_t key = 0;
    Id id = 0;
  };
  Id find(std::uint64_t key, const Core& core, const Builtin* builtin, std::size_t depth);

  std::array<Recent, 256> recent_;
  std::unordered_map<std::uint64_t, Id> ids_;
  std::deque<Site> sites_;
};

using Sink = std::function<void(const Finding&)>;

// Reports what a core does now. Its name goes before the message.
void report(const Sink& sink, const Core& core, Finding finding);
// The same for a finding that is complete.
void report_again(const Sink& sink, const Core& core, const Finding& finding);

}  // namespace presil::mlu
