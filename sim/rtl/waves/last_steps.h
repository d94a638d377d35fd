// Keeps only the last steps of a waveform, for --waves-last.
#pragma once

#include <deque>

#include "traces/waves/writer.h"

namespace presil::rtl {

class LastSteps {
 public:
  LastSteps(std::size_t signals, std::size_t max_steps)
      : earlier_(signals), max_steps_(max_steps) {}

  // As a waves::Writer takes them.
  void at(std::uint64_t time);
  void set(waves::Signal signal, std::string_view value);

  // Returns the time at which they start.
  std::uint64_t write_to(waves::Writer& writer) const;

 private:
  struct Step {
    std::uint64_t time = 0;
    std::vector<std::pair<waves::Signal, std::uint32_t>> changes;  // with the value's length
    std::string values;

    template <typename Visit>
    void for_each(Visit visit) const {
      std::string_view rest = values;
      for (const auto& [signal, length] : changes) {
        visit(signal, rest.substr(0, length));
        rest.remove_prefix(length);
      }
    }
  };

  std::vector<std::optional<std::string>> earlier_;  // each signal's value before the first step
  std::deque<Step> steps_;
  std::size_t max_steps_;
};

}  // namespace presil::rtl
