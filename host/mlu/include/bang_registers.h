// The vector registers of __mlu_vector__ functions. Include bang.h, not this.
//
// They are ordinary values of 128 bytes (assumed), so their arithmetic counts as scalar work and
// their loads and stores are plain accesses. An operand is a register or a scalar.
#ifndef PRESIL_BANG_REGISTERS_H_
#define PRESIL_BANG_REGISTERS_H_

#define PRESIL_REGISTER(name, type) typedef type name __attribute__((vector_size(128)))
PRESIL_REGISTER(vv_float, float);
PRESIL_REGISTER(vv_half, _Float16);
PRESIL_REGISTER(vv_int32, int32_t);
PRESIL_REGISTER(vv_uint32, uint32_t);
PRESIL_REGISTER(vv_int16, int16_t);
PRESIL_REGISTER(vv_uint16, uint16_t);
#undef PRESIL_REGISTER

PRESIL_BUILTIN unsigned __vv_get_length() { return 128; }

#define PRESIL_EACH_LANE(dst) for (unsigned i = 0; i < sizeof dst / sizeof dst[0]; ++i)

template <typename V>
PRESIL_BUILTIN void __vv_move(V& dst, const V& a) {
  dst = a;
}
template <typename V, typename T>
PRESIL_BUILTIN void __vv_move(V& dst, const T& a) {
  PRESIL_EACH_LANE(dst) dst[i] = a;
}

template <typename V, typename T, typename U>
PRESIL_BUILTIN void __vv_index(V& dst, T start, U step) {
  PRESIL_EACH_LANE(dst) dst[i] = start + step * (int)i;
}

#define PRESIL_BINARY(name, op)                              \
  template <typename V, typename T>                          \
  PRESIL_BUILTIN void name(V& dst, const V& a, const T& b) { \
    V second;                                                \
    __vv_move(second, b);                                    \
    dst = a op second;                                       \
  }
PRESIL_BINARY(__vv_add, +)
PRESIL_BINARY(__vv_sub, -)
PRESIL_BINARY(__vv_mul, *)
PRESIL_BINARY(__vv_and, &)
PRESIL_BINARY(__vv_or, |)
PRESIL_BINARY(__vv_xor, ^)
#undef PRESIL_BINARY

template <typename T>
PRESIL_BUILTIN void __vv_mulh(vv_uint32& dst, const vv_uint32& a, const T& b) {
  vv_uint32 second;
  __vv_move(second, b);
  PRESIL_EACH_LANE(dst) dst[i] = (uint64_t)a[i] * second[i] >> 32;
}

template <typename V, typename T>
PRESIL_BUILTIN void __vv_trixor(V& dst, const V& a, const V& b, const T& c) {
  const V both = a ^ b;
  __vv_xor(dst, both, c);
}

// Of the first `n` elements.
template <typename V>
PRESIL_BUILTIN void __vv_load(V& dst, const void* src, unsigned n = sizeof(V) / sizeof(V{}[0])) {
  __builtin_memcpy(&dst, src, n * sizeof dst[0]);
}
template <typename V>
PRESIL_BUILTIN void __vv_store(void* dst, const V& src, unsigned n = sizeof(V) / sizeof(V{}[0])) {
  __builtin_memcpy(dst, &src, n * sizeof src[0]);
}

#undef PRESIL_EACH_LANE
#endif  // PRESIL_BANG_REGISTERS_H_
