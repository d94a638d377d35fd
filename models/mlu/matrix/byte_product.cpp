// Products of 8-bit integers with AVX-512's VNNI, which Eigen does not use. The instruction takes
// one side unsigned, so each filter's elements are raised by 128, and the excess is taken off.
#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <vector>

#include "models/mlu/matrix/multiply.h"

// Not for the whole file, whose copies of the library's templates other files may get.
#pragma clang attribute push(__attribute__((target("avx512bw,avx512vnni"))), apply_to = function)

namespace presil::mlu {
namespace {

constexpr std::int64_t lanes = 16;
constexpr std::int64_t panel = 4 * lanes;  // filters
constexpr std::int64_t tile_rows = 6;

struct alignas(64) Vector {
  __m512i raw;
};

__m512i raised(__m512i bytes) { return _mm512_xor_si512(bytes, _mm512_set1_epi8(-128)); }
__mmask16 first_lanes(std::int64_t count) {
  return (1 << std::clamp<std::int64_t>(count, 0, lanes)) - 1;
}

std::int32_t excess_of(const std::int8_t* row, std::int64_t depth) {
  return 128 * std::accumulate(row, row + depth, 0);
}

// For few rows, the filters are read where they lie.
void multiply_rows(const ByteProduct& x) {
  for (std::int64_t row = 0; row < x.rows; ++row) {
    const std::int8_t* const in = x.in + row * x.depth;
    const std::int32_t excess = excess_of(in, x.depth);
    const __mmask16 last = first_lanes(x.depth % 64 / 4);
    for (std::int64_t c = 0; c < x.channels; ++c) {
      const std::int8_t* const filter = x.filters + x.offsets[c];
      __m512i sum = _mm512_setzero_si512();
      std::int64_t k = 0;
      for (; k + 64 <= x.depth; k += 64) {
        sum = _mm512_dpbusd_epi32(sum, raised(_mm512_loadu_si512(filter + k)),
                                  _mm512_loadu_si512(in + k));
      }
      if (last != 0) {
        sum = _mm512_dpbusd_epi32(sum, raised(_mm512_maskz_loadu_epi32(last, filter + k)),
                                  _mm512_maskz_loadu_epi32(last, in + k));
      }
      x.out[row * x.channels + c] = static_cast<float>(_mm512_reduce_add_epi32(sum) - excess);
    }
  }
}

// Four elements of each filter of a panel, then the next four.
void pack(const ByteProduct& x, std::int64_t first, Vector* packed) {
  for (std::int64_t part = 0; part < panel / lanes; ++part) {
    const std::int64_t begin = std::min(first + part * lanes, x.channels);
    const __m512i offsets =
        _mm512_maskz_loadu_epi32(first_lanes(x.channels - begin), x.offsets + begin);
    for (std::int64_t k = 0; k < x.depth; k += 4) {
      packed[k + part].raw = raised(_mm512_i32gather_epi32(offsets, x.filters + k, 1));
    }
  }
}

// Rows past the last are that one again.
void multiply_tile(const ByteProduct& x, std::int64_t top, std::int64_t first, const Vector* packed,
                   const std::int32_t* excess) {
  std::array<std::int64_t, tile_rows> rows;
  std::array<std::array<Vector, panel / lanes>, tile_rows> sums;
#pragma unroll
  for (int i = 0; i < tile_rows; ++i) {
    rows[i] = std::min(top + i, x.rows - 1);
    for (Vector& sum : sums[i]) sum.raw = _mm512_set1_epi32(-excess[rows[i]]);
  }
  for (std::int64_t k = 0; k < x.depth; k += 4) {
#pragma unroll
    for (int i = 0; i < tile_rows; ++i) {
      std::int32_t four = 0;
      std::memcpy(&four, x.in + rows[i] * x.depth + k, sizeof four);
#pragma unroll
      for (int j = 0; j < panel / lanes; ++j) {
        sums[i][j].raw =
            _mm512_dpbusd_epi32(sums[i][j].raw, packed[k + j].raw, _mm512_set1_epi32(four));
      }
    }
  }
#pragma unroll
  for (int i = 0; i < tile_rows; ++i) {
#pragma unroll
    for (int j = 0; j < panel / lanes; ++j) {
      const std::int64_t c = std::min(first + j * lanes, x.channels);
      _mm512_mask_storeu_ps(x.out + rows[i] * x.channels + c, first_lanes(x.channels - c),
                            _mm512_cvtepi32_ps(sums[i][j].raw));
    }
  }
}

}  // namespace

void multiply_bytes(const ByteProduct& x) {
  if (x.rows <= 2) return multiply_rows(x);
  static auto& packed = *new std::vector<Vector>;
  static auto& excess = *new std::vector<std::int32_t>;
  packed.resize(x.depth);
  excess.resize(x.rows);
  for (std::int64_t row = 0; row < x.rows; ++row)
    excess[row] = excess_of(x.in + row * x.depth, x.depth);
  for (std::int64_t first = 0; first < x.channels; first += panel) {
    pack(x, first, packed.data());
    for (std::int64_t top = 0; top < x.rows; top += tile_rows) {
      multiply_tile(x, top, first, packed.data(), excess.data());
    }
  }
}

}  // namespace presil::mlu

#pragma clang attribute pop
