// Gives the arithmetic the default floating-point mode, whatever the caller has set.
#pragma once

#include <xmmintrin.h>

namespace presil::fpga {

class DefaultFloatMode {
 public:
  DefaultFloatMode() {
    if ((saved_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
  }
  ~DefaultFloatMode() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }

 private:
  unsigned saved_ = _mm_getcsr();
};

}  // namespace presil::fpga
