// The rules for a vector unit's requests to NRAM. Each check throws FinalFinding.
#pragma once

#include <string_view>

#include "sim/rtl/plugin/vector_pins.h"

namespace presil::rtl {

inline bool has_request(const VectorPins& pins) {
  return (pins.a_banks_o | pins.b_banks_o | pins.w_valid_o) != 0;
}

[[noreturn]] void throw_stray_request(const VectorPins& pins, std::string_view when);

// `when` ends the finding's sentence.
inline void require_no_request(const VectorPins& pins, std::string_view when) {
  if (has_request(pins)) throw_stray_request(pins, when);
}

// A request that NRAM has not granted stays as it is.
class RequestRules {
 public:
  // Call it after each cycle.
  void check(const VectorPins& pins) {
    if (is_waiting_) require_same_requests(pins);
    is_waiting_ = pins.nram_grant_i == 0 && has_request(pins);
    if (is_waiting_) waiting_ = pins;
  }

 private:
  void require_same_requests(const VectorPins& pins) const;

  bool is_waiting_ = false;
  VectorPins waiting_;
};

}  // namespace presil::rtl
