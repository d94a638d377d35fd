// What a recording of a board of the family "soc" says of its current operation, beyond its
// register writes: the data that it was given, and what it wrote and answered.
#pragma once

#include <vector>

#include "traces/bytes/sparse_bytes.h"
#include "traces/events/events.h"

namespace presil::recording {

class SocOperation {
 public:
  // Call this with every event.
  void take(const event::Event& event);

  // "scaler+0x14"
  [[nodiscard]] std::string name_of(event::Number device, event::Number offset) const;
  // Of an event of that family, in one line; else nothing.
  [[nodiscard]] std::string text_of(const event::Event& event, event::Number operation) const;

  // Each says how two differ, or gives nothing. The inputs are those since the last call.
  std::optional<std::string> take_difference_in_inputs(SocOperation& right);
  [[nodiscard]] std::optional<std::string> difference_in_outputs(const SocOperation& right) const;
  [[nodiscard]] std::optional<std::string> difference_in_interrupts(
      const SocOperation& right) const;

 private:
  std::vector<std::string> devices_;
  SparseBytes inputs_;
  SparseBytes outputs_;
  std::map<std::pair<event::Number, event::Number>, std::vector<std::string>>
      reads_;  // with no repeats
  std::uint64_t interrupts_ = 0;
  bool is_done_ = false;
};

}  // namespace presil::recording
