// Each matrix case in oneDNN, on one thread. Halves are widened first. Sums of int16 need a double
// to be exact, which only Eigen has. Filters come in their plain order with each call, as they do
// from WRAM.
#include <dnnl.h>

#include <Eigen/Core>
#include <algorithm>
#include <vector>

#include "testbench/bench/mlu/cases.h"

namespace presil::bench {
namespace {

using half = _Float16;

template <typename Wide, typename T>
const Wide* widened(const T* from, std::int64_t count, std::vector<Wide>& storage) {
  if constexpr (std::is_same_v<Wide, T>) {
    return from;
  } else {
    storage.resize(count);
    std::copy_n(from, count, storage.data());
    return storage.data();
  }
}

template <typename R, typename T>
void product(const float* data, std::int64_t height, std::int64_t width, std::int64_t channels,
             std::int64_t side, std::int64_t filters) {
  using Real = std::conditional_t<std::is_same_v<T, std::int16_t>, double, float>;
  using Wide = std::conditional_t<sizeof(T) == 1, T, Real>;
  using Sum = std::conditional_t<sizeof(T) == 1, std::int32_t, Real>;
  static std::vector<Wide> wide_in, wide_filters, windows;
  static std::vector<Sum> sums;
  static std::vector<R> results;
  const auto* const values = reinterpret_cast<const T*>(data);
  const std::int64_t depth = side * side * channels;
  const std::int64_t columns = width - side + 1;
  const std::int64_t pixels = (height - side + 1) * columns;
  const Wide* in = widened(values, height * width * channels, wide_in);
  const Wide* const weights = widened(values, filters * depth, wide_filters);
  if (side != 1) {
    windows.resize(pixels * depth);
    for (std::int64_t i = 0; i < pixels * side; ++i) {
      const std::int64_t first = (i / side / columns + i % side) * width + i / side % columns;
      std::copy_n(in + first * channels, side * channels, &windows[i * side * channels]);
    }
    in = windows.data();
  }
  sums.resize(pixels * filters);
  if constexpr (sizeof(T) == 1) {
    const std::int32_t offset = 0;
    dnnl_gemm_s8s8s32('N', 'T', 'F', pixels, filters, depth, 1, in, depth, 0, weights, depth, 0, 0,
                      sums.data(), filters, &offset);
  } else if constexpr (std::is_same_v<Real, double>) {
    using Rows = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    Rows::Map(sums.data(), pixels, filters).noalias() =
        Rows::Map(in, pixels, depth) * Rows::Map(weights, filters, depth).transpose();
  } else {
    dnnl_sgemm('N', 'T', pixels, filters, depth, 1, in, depth, weights, depth, 0, sums.data(),
               filters);
  }
  if constexpr (!std::is_same_v<R, Sum>) {
    results.resize(sums.size());
    std::ranges::transform(sums, results.begin(),
                           [](Sum sum) { return static_cast<R>(static_cast<float>(sum) / 256); });
  }
}

}  // namespace

void bare_matrix(Matrix which, const float* data) {
#define PRODUCT(name, R, T, ...) \
  if (which == Matrix::name) product<R, T>(data, __VA_ARGS__);
  MATRIX_CASES(PRODUCT)
}

}  // namespace presil::bench
