// Chains of elementwise steps on a vector in NRAM: fusor<float>(dst, src, n).mul(2).sqrt().add(1).
// Each step is one builtin, and rounds (assumed).
#ifndef PRESIL_BANG_FUSOR_H_
#define PRESIL_BANG_FUSOR_H_

#include "bang.h"

namespace bang {
namespace experimental {

template <typename Element>
class fusor {
 public:
  __mlu_func__ fusor(Element* dst, const Element* src, int n) : dst_(dst), src_(src), n_(n) {}

  __mlu_func__ fusor& add(Element b) { return __bang_add_scalar(dst_, src_, b, n_), next(); }
  __mlu_func__ fusor& sub(Element b) { return __bang_sub_scalar(dst_, src_, b, n_), next(); }
  __mlu_func__ fusor& mul(Element b) { return __bang_mul_scalar(dst_, src_, b, n_), next(); }
  __mlu_func__ fusor& sqrt() { return __bang_sqrt(dst_, src_, n_), next(); }

 private:
  __mlu_func__ fusor& next() {
    src_ = dst_;
    return *this;
  }

  Element* dst_;
  const Element* src_;
  int n_;
};

}  // namespace experimental
}  // namespace bang

#endif  // PRESIL_BANG_FUSOR_H_
