// Reductions, selection, pools, transposition and copies, against plain loops.
#include <algorithm>
#include <cmath>

#include "testbench/mlu/rig.h"

namespace presil::test {
namespace {

using mlu::Builtin;
using mlu::Shape;

const std::vector<int> counts{1, 2, 31, 32, 33, 64, 127, 1000, 4099};

struct Pool {
  int channels, height, width, kh, kw, stride_w, stride_h;

  [[nodiscard]] int rows() const { return (height - kh) / stride_h + 1; }
  [[nodiscard]] int columns() const { return (width - kw) / stride_w + 1; }
  [[nodiscard]] int inputs() const { return channels * height * width; }
  [[nodiscard]] int outputs() const { return channels * rows() * columns(); }
  // The input at place `at` of an output's window.
  [[nodiscard]] int input(int output, int at) const {
    const int y = output / channels / columns() * stride_h + at / kw;
    const int x = output / channels % columns() * stride_w + at % kw;
    return (y * width + x) * channels + output % channels;
  }
  [[nodiscard]] std::vector<std::int64_t> after(std::vector<std::int64_t> pointers) const {
    pointers.insert(pointers.end(), {channels, height, width, kh, kw, stride_w, stride_h});
    return pointers;
  }
};

const std::vector<Pool> pools{{64, 4, 6, 2, 3, 3, 2},  {3, 5, 7, 3, 2, 1, 2},
                              {200, 1, 5, 1, 5, 1, 1}, {33, 6, 1, 2, 1, 1, 2},
                              {1, 3, 3, 1, 1, 2, 1},   {32, 5, 4, 3, 3, 1, 1}};

class Structured : public Rig {
 protected:
  // Replaces all but about one in `keep` of the elements.
  void thin(const Array& values, int n, int keep, const std::function<double()>& other) {
    for (int i = 0; i < n; ++i) {
      if (random() % keep != 0) put(values + i, values.format.bits(other()));
    }
  }
  double small() { return static_cast<double>(random() % 41) - 20; }
  double zero() { return random() % 2 == 0 ? 0.0 : -0.0; }

  // Sums are kept in float, and rounded once.
  [[nodiscard]] double add(double a, double b, const Format& format) const {
    return format.is_real ? rounded('+', a, b, Format("float"), "rn") : a + b;
  }
  void expect_sum(const Array& dst, double sum) {
    const bool converts = dst.format.is_real && !(mlu200 && sum == 0);
    expect(dst, converts ? arithmetic('s', sum, 0, dst.format, mlu200)
                         : std::abs(sum) * (sum < 0 ? -1 : 1));
  }

  // The place in the window that wins, and its value.
  std::pair<int, double> pool_extreme(const Pool& pool, const Array& src, int output, bool largest,
                                      bool nan_loses) {
    std::vector<double> window;
    for (int at = 0; at < pool.kh * pool.kw; ++at) {
      const Array place = src + pool.input(output, at);
      const bool is_nan = std::isnan(place.format.value(bits(place)));
      if (is_nan && mlu200 && !largest) return {at, NAN};
      window.push_back(is_nan && mlu200 ? place.format.largest() : value(place));
    }
    if (nan_loses) {
      const auto best = std::ranges::max_element(
          window, [](double a, double b) { return !std::isnan(b) && (std::isnan(a) || a < b); });
      return {static_cast<int>(best - window.begin()), *best};
    }
    // Only what follows the last NaN counts, or that NaN if nothing does.
    auto first =
        std::find_if(window.rbegin(), window.rend(), [](double x) { return std::isnan(x); }).base();
    if (first == window.end()) --first;
    const auto best =
        largest ? std::max_element(first, window.end()) : std::min_element(first, window.end());
    return {static_cast<int>(best - window.begin()), *best};
  }
};

TEST_P(Structured, ExtremesGiveTheFirstWithItsIndex) {
  for_each(Shape::extreme, [&](const Builtin& builtin) {
    for (const int n : counts) {
      for (const int keep : {1, 50, 100000}) {
        const Array src = array(type_of(builtin), n + 4);
        thin(src, n, keep, [&] { return small(); });
        const Array dst = keep == 50 ? src : array(type_of(builtin), 4);
        const double sign = builtin.name.ends_with("max") ? 1 : -1;
        int best = 0;
        for (int i = 1; i < n && !std::isnan(value(src + best)); ++i) {
          if (std::isnan(value(src + i)) || sign * value(src + i) > sign * value(src + best))
            best = i;
        }
        expect(dst, value(src + best));
        expect_bits((dst + 1).as("uint32_t"), best);
        call(builtin, {dst.address, src.address, n});
      }
    }
  });
}

TEST_P(Structured, ReduceSumAddsEachLine) {
  for_each(Shape::block_sum, [&](const Builtin& builtin) {
    for (const int n : counts) {
      const Array src = array(type_of(builtin), n);
      thin(src, n, 40, [&] { return small() / 8; });
      const Array dst = n % 2 == 0 ? src : array(type_of(builtin), n);
      const int line = 128 / src.format.bytes;
      for (int first = 0; first < n; first += line) {
        std::vector<double> sums(line);
        for (int i = first; i < std::min(n, first + line); ++i) {
          sums[i - first] = value(src + i);
          if (mlu200 && i != first) expect_bits(dst + i, 0);
        }
        for (int half = line / 2; half != 0; half /= 2) {
          for (int i = 0; i < half; ++i) sums[i] = add(sums[i], sums[i + half], src.format);
        }
        expect_sum(dst + first, sums[0]);
      }
      call(builtin, {dst.address, src.address, n});
    }
  });
}

TEST_P(Structured, SearchesTakeNegativeZeroAsZero) {
  for_each(Shape::search, [&](const Builtin& builtin) {
    for (const int n : counts) {
      for (const int keep : {1, 200, 100000}) {
        const Array src = array(type_of(builtin), n + 64);
        thin(src, n, keep, [&] { return zero(); });
        if (builtin.name == "__bang_count_bitindex") {
          std::uint32_t set = 0;
          for (int i = 0; i < n; ++i) set += bits(src.as("uint8_t") + i / 8) >> i % 8 & 1;
          expect_bits(src, set);
          call(builtin, {src.address, src.address, n});
          continue;
        }
        if (builtin.name == "__bang_sum") {
          thin(src, n, 100000000, [&] { return small() / 4; });
          double sum = 0;
          for (int i = 0; i < n; ++i) sum += value(src + i);
          EXPECT_EQ(Format("float").value(call(builtin, {src.address, n})), sum);
          continue;
        }
        std::vector<std::uint32_t> nonzero;
        for (int i = 0; i < n; ++i) {
          if (value(src + i) != 0) nonzero.push_back(i);
        }
        if (builtin.name == "__bang_findlast1") std::ranges::reverse(nonzero);
        const std::uint32_t first = nonzero.empty() ? 0xffffffff : nonzero.front();
        const std::uint32_t wanted = builtin.name == "__bang_count" ? nonzero.size() : first;
        if (builtin.fields.size() == 2) {
          EXPECT_EQ(call(builtin, {src.address, n}), wanted);
        } else {
          expect_bits(src.as("uint32_t"), wanted);
          call(builtin, {src.address, src.address, n});
        }
      }
    }
  });
}

TEST_P(Structured, CollectAndSelectPack) {
  for_each(Shape::pack, [&](const Builtin& builtin) {
    for (const int n : counts) {
      const Array src = array(type_of(builtin), n + 64);
      const Array mask = array(type_of(builtin), n + 64);
      thin(mask, n, 1 + n % 3, [&] { return zero(); });
      const Array dst = std::array{src, mask, array(type_of(builtin), n + 64)}.at(random() % 3);
      const int header = builtin.name.starts_with("__bang_select") ? 128 / dst.format.bytes : 0;
      int kept = 0;
      for (int i = 0; i < n; ++i) {
        const bool chosen = builtin.name.ends_with("bitindex")
                                ? (bits(mask.as("uint8_t") + i / 8) >> i % 8 & 1) != 0
                                : value(mask + i) != 0;
        if (chosen)
          expect_bits(dst + (builtin.name.starts_with("__bang_maskmove") ? i : header + kept++),
                      bits(src + i));
      }
      for (int i = 0; i < 32 && header != 0; ++i)
        expect_bits(dst.as("uint32_t") + i, i == 0 ? kept : 0);
      const std::uint32_t returned = call(builtin, {dst.address, src.address, mask.address, n});
      if (builtin.name.starts_with("__bang_filter")) EXPECT_EQ(returned, kept);
    }
  });
}

TEST_P(Structured, PoolsTakeWidthStrideFirstAndWorkInPlace) {
  for_each(Shape::pool, [&](const Builtin& builtin) {
    for (Pool pool : pools) {
      if (builtin.fields.size() == 7) pool.stride_w = pool.kw, pool.stride_h = pool.kh;
      const bool both = builtin.name == "__bang_maxpool_value_index";
      for (const bool in_place : {false, !both}) {
        const Array src = array(type_of(builtin), pool.inputs());
        thin(src, pool.inputs(), 3, [&] { return small(); });
        const Array dst = in_place ? src : array(type_of(builtin), 2 * pool.outputs());
        for (int i = 0; i < pool.outputs(); ++i) {
          if (builtin.name == "__bang_sumpool" || builtin.name == "__bang_avgpool") {
            double sum = value(src + pool.input(i, 0));
            for (int at = 1; at < pool.kh * pool.kw; ++at) {
              sum = add(sum, value(src + pool.input(i, at)), src.format);
            }
            if (builtin.name == "__bang_avgpool")
              sum = rounded('/', sum, pool.kh * pool.kw, Format("float"), "rn");
            expect_sum(dst + i, sum);
            continue;
          }
          const auto [at, best] =
              pool_extreme(pool, src, i, builtin.name.starts_with("__bang_max"), both);
          const bool index = builtin.name.ends_with("_index");
          if (index) expect_bits(dst + (both ? pool.outputs() + i : i), at);
          if (!index || both) expect(dst + i, best);
        }
        std::vector<std::int64_t> arguments = pool.after({dst.address, src.address});
        arguments.resize(builtin.fields.size(), pool.outputs() * dst.format.bytes);
        call(builtin, arguments);
      }
    }
  });
}

TEST_P(Structured, BackwardPoolsSendEachGradientToItsIndexOrShareItOut) {
  for_each(Shape::unpool, [&](const Builtin& builtin) {
    for (const Pool& pool : pools) {
      const Array gradient = array(type_of(builtin), pool.outputs());
      const Array index = array(gradient.format.bytes == 4 ? "int32_t" : "int16_t", pool.outputs());
      const Array dst = array(type_of(builtin), pool.inputs());
      std::vector<double> sums(pool.inputs());
      const int window = pool.kh * pool.kw;
      const bool shares = builtin.name == "__bang_avgpool_bp";
      for (int i = 0; i < pool.outputs() * window && shares; ++i) {
        const double share =
            arithmetic('/', value(gradient + i / window), window, dst.format, mlu200);
        double& sum = sums[pool.input(i / window, i % window)];
        sum = arithmetic('+', sum, share, dst.format, mlu200);
      }
      for (int i = 0; i < pool.outputs() && !shares; ++i) {
        const int at = static_cast<int>(random() % (pool.kh * pool.kw + 1)) - 1;  // -1 is nowhere
        put(index + i, at);
        if (at < 0) continue;
        double& sum = sums[pool.input(i, at)];
        sum = arithmetic('+', sum, value(gradient + i), dst.format, mlu200);
      }
      for (int i = 0; i < pool.inputs(); ++i) expect(dst + i, sums[i], 1e-60);
      call(builtin, shares ? pool.after({dst.address, gradient.address})
                           : pool.after({dst.address, gradient.address, index.address}));
    }
  });
}

TEST_P(Structured, TransposeTakesAnyShape) {
  for_each(Shape::transpose, [&](const Builtin& builtin) {
    for (const auto& [height, width] : {std::pair{1, 1},
                                        {3, 50},
                                        {32, 64},
                                        {67, 35},
                                        {80, 17},
                                        {131, 3},
                                        {70, 2},
                                        {4, 90},
                                        {5, 6}}) {
      const Array src = array(type_of(builtin), height * width);
      const Array dst = height == 67 ? src : array(type_of(builtin), height * width);
      for (int i = 0; i < height * width; ++i)
        expect_bits(dst + (i % width * height + i / width), bits(src + i));
      call(builtin, {dst.address, src.address, height, width});
    }
  });
}

TEST_P(Structured, CopiesMoveEachSegment) {
  constexpr std::int64_t nram2nram = 6;
  for_each(Shape::copy, [&](const Builtin& builtin) {
    if (builtin.family->signature.ends_with("cluster")) return;  // needs a Union: kernels_test.cpp
    const bool moves = builtin.name == "__bang_move";
    const std::size_t strides = builtin.fields.size() - (moves ? 3 : 4);
    for (const int bytes : {1, 2, 3, 4, 8, 13, 16, 45}) {
      for (const int src_stride : {0, bytes, 50, -48}) {
        const Array src = array("uint8_t", 4000) + 2000;
        const Array dst = array("uint8_t", 4000);
        const int dst_stride = src_stride == 50 ? 47 : bytes;
        std::vector<std::int64_t> arguments{dst.address, src.address, bytes};
        if (!moves) arguments.push_back(nram2nram);
        if (strides == 3) arguments.insert(arguments.end(), {dst_stride, src_stride, 11});
        if (strides == 8)
          arguments.insert(arguments.end(), {dst_stride, 11, 0, 0, src_stride, 2, -301, 3});
        for (int i = 0; i < (strides == 0 ? 1 : 12); ++i) {
          const int from = strides == 8 ? i % 3 * src_stride - i / 3 * 301 : i * src_stride;
          for (int b = 0; b < bytes; ++b)
            expect_bits(dst + (i * dst_stride + b), bits(src + (from + b)));
        }
        call(builtin, arguments);
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Mlu, Structured, testing::ValuesIn(Rig::setups()), Rig::setup_name);

}  // namespace
}  // namespace presil::test
