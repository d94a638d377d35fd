// Fills of a float or half array with an int or a double. Include bang.h, not this.
//
// The toolkits of MLU200's time convert the value to the array's type. Later ones write an int's
// bits, which a small one is never meant as, but for all ones.
#ifndef PRESIL_BANG_FILLS_H_
#define PRESIL_BANG_FILLS_H_

#if __BANG_ARCH__ >= 300
#define PRESIL_AS_BITS(V) std::is_same<V, int>::value
#else
#define PRESIL_AS_BITS(V) false
#endif

template <typename T, typename V>
using presil_mlu_if_mixed =
    typename std::enable_if<(std::is_same<T, float>::value || std::is_same<T, half>::value) &&
                            (std::is_same<V, int>::value || std::is_same<V, double>::value)>::type;

#define PRESIL_MIXED_FILL(fill)                                                                 \
  template <typename T, typename V, typename = presil_mlu_if_mixed<T, V>>                       \
  PRESIL_BUILTIN void fill(T* dst, int n, V value) __attribute__((diagnose_if(                  \
      PRESIL_AS_BITS(V) && value != 0 && value != -1 && value > -65536 && value < 65536,        \
      "this writes the bits of an int; give the value the array's type, as in 1.0f or (half)1", \
      "warning"))) {                                                                            \
    PRESIL_AS_BITS(V) ? fill((void*)dst, n, (int)value) : fill((void*)dst, n, (T)value);        \
  }
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wgcc-compat"
PRESIL_MIXED_FILL(__bang_write_value)
PRESIL_MIXED_FILL(__nramset)
PRESIL_MIXED_FILL(__memset_nram)
PRESIL_MIXED_FILL(__sramset)
PRESIL_MIXED_FILL(__gdramset)
#pragma clang diagnostic pop

#undef PRESIL_MIXED_FILL
#undef PRESIL_AS_BITS
#endif  // PRESIL_BANG_FILLS_H_
