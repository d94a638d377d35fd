// Eigen's blocks follow the cache sizes, so those are fixed. Its buffers stay off the heap.
#define EIGEN_NO_CPUID
#define EIGEN_DEFAULT_L1_CACHE_SIZE 32768
#define EIGEN_DEFAULT_L2_CACHE_SIZE 524288
#define EIGEN_DEFAULT_L3_CACHE_SIZE 524288
#define EIGEN_STACK_ALLOCATION_LIMIT 1048576
#include <Eigen/Core>

#include "models/mlu/matrix/multiply.h"

namespace presil::mlu {
namespace {

template <typename T>
void multiply_as(const Product& product) {
  using Rows = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const Eigen::Map<const Rows> in(static_cast<const T*>(product.in), product.rows, product.depth);
  const Eigen::Map<const Rows> filters(static_cast<const T*>(product.filters), product.channels,
                                       product.depth);
  Eigen::Map<Rows> out(static_cast<T*>(product.out), product.rows, product.channels);
  out.noalias() += in * filters.transpose();
}

}  // namespace

void PRESIL_PRODUCT(const Product& product) {
  if (product.in_double) {
    multiply_as<double>(product);
  } else {
    multiply_as<float>(product);
  }
}

}  // namespace presil::mlu
