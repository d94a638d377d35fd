// Fills of a float or half array with an int or a double. Include bang.h, not this.
//
// The toolkits of MLU200's time convert the value to the array's type, and later ones write an
// int's bits. Both build for MLU200. Kernels mean a small int as a number, and any other as bits.
#ifndef PRESIL_BANG_FILLS_H_
#define PRESIL_BANG_FILLS_H_

#if __BANG_ARCH__ >= 300
#define PRESIL_WRITES_BITS(V) std::is_same<V, int>::value
#else
#define PRESIL_WRITES_BITS(V) false
#endif
#define PRESIL_IS_SMALL(value) (value != -1 && value > -65536 && value < 65536)

template <typename T, typename V>
using presil_mlu_if_mixed =
    typename std::enable_if<(std::is_same<T, float>::value || std::is_same<T, half>::value) &&
                            (std::is_same<V, int>::value || std::is_same<V, double>::value)>::type;

#define PRESIL_MIXED_FILL(fill)                                                                 \
  template <typename T, typename V, typename = presil_mlu_if_mixed<T, V>>                       \
  PRESIL_BUILTIN void fill(T* dst, int n, V value) __attribute__((diagnose_if(                  \
      PRESIL_WRITES_BITS(V) && value != 0 && PRESIL_IS_SMALL(value),                            \
      "this writes the bits of an int; give the value the array's type, as in 1.0f or (half)1", \
      "warning"))) {                                                                            \
    const bool is_number =                                                                      \
        !std::is_same<V, int>::value || (!PRESIL_WRITES_BITS(V) && PRESIL_IS_SMALL(value));     \
    is_number ? fill((void*)dst, n, (T)value) : fill((void*)dst, n, (int)value);                \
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
#undef PRESIL_IS_SMALL
#undef PRESIL_WRITES_BITS
#endif  // PRESIL_BANG_FILLS_H_
