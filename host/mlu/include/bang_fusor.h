// Chains of elementwise steps on a vector in NRAM: fusor<float>(dst, src, n).mul(2).sqrt().add(1).
// Each step is one builtin, and rounds (assumed).
#ifndef PRESIL_BANG_FUSOR_H_
#define PRESIL_BANG_FUSOR_H_

#include "bang.h"

namespace bang {
namespace experimental {

template <typename T>
class fusor {
 public:
  __mlu_func__ fusor(T* dst, const T* src, int n) : dst_(dst), src_(src), n_(n) {}

  __mlu_func__ fusor& add(T b) { return __bang_add_scalar(dst_, src_, b, n_), next(); }
  __mlu_func__ fusor& sub(T b) { return __bang_sub_scalar(dst_, src_, b, n_), next(); }
  __mlu_func__ fusor& mul(T b) { return __bang_mul_scalar(dst_, src_, b, n_), next(); }
  __mlu_func__ fusor& sqrt() { return __bang_sqrt(dst_, src_, n_), next(); }

 private:
  __mlu_func__ fusor& next() {
    src_ = dst_;
    return *this;
  }

  T* dst_;
  const T* src_;
  int n_;
};

}  // namespace experimental
}  // namespace bang

#endif  // PRESIL_BANG_FUSOR_H_
