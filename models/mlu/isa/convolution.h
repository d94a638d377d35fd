// Each tensor builtin as a convolution, and where WRAM keeps its filters.
#pragma once

#include "models/mlu/isa/builtin.h"

namespace presil::mlu {

// The matrix unit works on a round of this many filters at a time.
inline constexpr std::int64_t round_filters = 64;
inline constexpr std::int64_t filter_alignment = 64;  // bytes

// The input is [height][width][channels], a filter [kh][kw][channels], and the output
// [rows][columns][outputs].
struct Convolution {
  using Word = Arguments::Word;

  Convolution(const Builtin& builtin, const Arguments& call)
      : channels(call.channels), outputs(call.n), height(call.height) {
    if (builtin.op == Op::mlp) {
      channels = call.width;
      outputs = call.height;
      height = 1;
    } else if (builtin.op == Op::expand) {
      channels = 1;
    } else if (builtin.op != Op::matmul) {
      width = call.width;
      kh = call.kh;
      kw = call.kw;
      stride_h = call.stride_h;
      stride_w = call.stride_w;
    }
  }

  [[nodiscard]] Word rows() const { return (height - kh) / stride_h + 1; }
  [[nodiscard]] Word columns() const { return (width - kw) / stride_w + 1; }
  [[nodiscard]] Word pixels() const { return rows() * columns(); }
  [[nodiscard]] Word depth() const { return kh * kw * channels; }

  // The input's element that meets element k of a filter, for that pixel of the output.
  [[nodiscard]] Word input_of(Word pixel, Word k) const {
    const Word row = pixel / columns() * stride_h + k / (kw * channels);
    return (row * width + pixel % columns() * stride_w) * channels + k % (kw * channels);
  }

  Word channels, outputs, height;
  Word width = 1, kh = 1, kw = 1, stride_h = 1, stride_w = 1;
};

}  // namespace presil::mlu
