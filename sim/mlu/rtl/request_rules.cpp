#include "sim/mlu/rtl/request_rules.h"

#include <fmt/core.h>

#include "models/base/finding.h"

namespace presil::rtl {
namespace {

constexpr Small even_bank = 1;
constexpr Small odd_bank = 2;

void require_same(bool is_same, std::string_view signal) {
  if (is_same) return;
  throw FinalFinding(
      {.kind = Kind::protocol,
       .rule = "request changed",
       .message = fmt::format("{} changed while its request waited for nram_grant_i", signal)});
}

bool has_same_strobed_bytes(const VectorPins& before, const Line& data) {
  if (before.w_data_o == data) return true;
  for (std::size_t byte = 0; byte < data.size(); ++byte) {
    const std::uint64_t strobes =
        before.w_even_strobe_o[byte / 64] | before.w_odd_strobe_o[byte / 64];
    if ((strobes >> (byte % 64) & 1) != 0 && before.w_data_o[byte] != data[byte]) return false;
  }
  return true;
}

void require_same_write(const VectorPins& before, const VectorPins& now) {
  require_same(now.w_valid_o != 0, "w_valid_o");
  require_same(now.w_last_o == before.w_last_o, "w_last_o");
  require_same(now.w_even_strobe_o == before.w_even_strobe_o, "w_even_strobe_o");
  require_same(now.w_odd_strobe_o == before.w_odd_strobe_o, "w_odd_strobe_o");
  if (before.w_even_strobe_o != Strobe{}) {
    require_same(now.w_even_row_o == before.w_even_row_o, "w_even_row_o");
  }
  if (before.w_odd_strobe_o != Strobe{}) {
    require_same(now.w_odd_row_o == before.w_odd_row_o, "w_odd_row_o");
  }
  require_same(has_same_strobed_bytes(before, now.w_data_o), "w_data_o");
}

}  // namespace

void throw_stray_request(const VectorPins& pins, std::string_view when) {
  std::string_view signal = "w_valid_o";
  if (pins.w_valid_o == 0) signal = pins.a_banks_o != 0 ? "a_banks_o" : "b_banks_o";
  throw FinalFinding({.kind = Kind::protocol,
                      .rule = "stray request",
                      .message = fmt::format("{} is not 0 {}", signal, when)});
}

void RequestRules::require_same_requests(const VectorPins& pins) const {
  const VectorPins& before = waiting_;
  const auto require_same_row = [&](Small banks, Small bank, Word VectorPins::* row,
                                    std::string_view signal) {
    if ((banks & bank) != 0) require_same(pins.*row == before.*row, signal);
  };
  require_same((before.a_banks_o & ~pins.a_banks_o) == 0, "a_banks_o");
  require_same((before.b_banks_o & ~pins.b_banks_o) == 0, "b_banks_o");
  require_same_row(before.a_banks_o, even_bank, &VectorPins::a_even_row_o, "a_even_row_o");
  require_same_row(before.a_banks_o, odd_bank, &VectorPins::a_odd_row_o, "a_odd_row_o");
  require_same_row(before.b_banks_o, even_bank, &VectorPins::b_even_row_o, "b_even_row_o");
  require_same_row(before.b_banks_o, odd_bank, &VectorPins::b_odd_row_o, "b_odd_row_o");
  if (before.w_valid_o != 0) require_same_write(before, pins);
}

}  // namespace presil::rtl
