// The ports that a vector unit must have, as X(name, type, bits). The clock is not listed.
#pragma once

#include <array>
#include <cstdint>

// clang-format off
#define PRESIL_VECTOR_INSTRUCTION(X) \
  X(op_code_i, Small, 5) X(op_from_i, Small, 3) X(op_to_i, Small, 3) X(op_rounding_i, Small, 3) \
  X(op_position_i, Small, 8) X(op_reads_b_i, Small, 1) \
  X(op_dst_i, Word, 24) X(op_a_i, Word, 24) X(op_b_i, Word, 32) \
  X(op_count_i, Word, 24) X(op_period_i, Word, 24) \
  X(op_height_i, Word, 24) X(op_width_i, Word, 24) X(op_kh_i, Word, 24) X(op_kw_i, Word, 24) \
  X(op_stride_h_i, Word, 24) X(op_stride_w_i, Word, 24)

#define PRESIL_VECTOR_OTHER_INPUTS(X) \
  X(rst_ni, Small, 1) X(op_valid_i, Small, 1) X(nram_grant_i, Small, 1) \
  X(a_even_i, NewLine, 1024) X(a_odd_i, NewLine, 1024) \
  X(b_even_i, NewLine, 1024) X(b_odd_i, NewLine, 1024)

#define PRESIL_VECTOR_INPUTS(X) PRESIL_VECTOR_INSTRUCTION(X) PRESIL_VECTOR_OTHER_INPUTS(X)

#define PRESIL_VECTOR_OUTPUTS(X) \
  X(op_ready_o, Small, 1) \
  X(a_banks_o, Small, 2) X(a_even_row_o, Word, 16) X(a_odd_row_o, Word, 16) \
  X(b_banks_o, Small, 2) X(b_even_row_o, Word, 16) X(b_odd_row_o, Word, 16) \
  X(w_valid_o, Small, 1) X(w_last_o, Small, 1) X(w_even_row_o, Word, 16) X(w_odd_row_o, Word, 16) \
  X(w_even_strobe_o, Strobe, 128) X(w_odd_strobe_o, Strobe, 128) X(w_data_o, Line, 1024)
// clang-format on

namespace presil::rtl {

using Small = std::uint8_t;
using Word = std::uint32_t;
using Line = std::array<std::uint8_t, 128>;
using NewLine = const Line*;  // null leaves the port as it is
using Strobe = std::array<std::uint64_t, 2>;

#define PRESIL_RTL_MEMBER(name, type, bits) type name{};
struct Instruction {
  PRESIL_VECTOR_INSTRUCTION(PRESIL_RTL_MEMBER)
};

struct VectorPins : Instruction {
  PRESIL_VECTOR_OTHER_INPUTS(PRESIL_RTL_MEMBER)
  PRESIL_VECTOR_OUTPUTS(PRESIL_RTL_MEMBER)
};
#undef PRESIL_RTL_MEMBER

}  // namespace presil::rtl
