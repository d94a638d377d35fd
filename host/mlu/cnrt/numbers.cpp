// cnrt's conversions on the host.
#include <bit>
#include <cmath>
#include <cstring>

#include "host/mlu/cnrt/runtime.h"

struct cnrtQuantizedParam {
  int position;
  float scale;
  int offset;
};

using namespace presil::cnrt;

namespace {

// Calls work(T()) for a floating type.
template <typename Work>
void with_type(cnrtDataType_V2_t type, Work work) {
  if (type == cnrtHalf) return work(_Float16{});
  if (type == cnrtBfloat) return work(__bf16{});
  if (type == cnrtFloat) return work(float{});
  if (type == cnrtDouble) return work(double{});
  throw Failure{cnrtErrorNotSupport, "only casts to floating types are modelled"};
}

// The same for a floating type, or an integer that a double holds exactly.
template <typename Work>
void with_source_type(cnrtDataType_V2_t type, Work work) {
  if (type == cnrtChar) return work(std::int8_t{});
  if (type == cnrtShort) return work(std::int16_t{});
  if (type == cnrtInt) return work(std::int32_t{});
  if (type == cnrtUchar || type == cnrtBoolean) return work(std::uint8_t{});
  if (type == cnrtUshort) return work(std::uint16_t{});
  if (type == cnrtUint) return work(std::uint32_t{});
  if (type == cnrtLonglong || type == cnrtUlonglong) {
    throw Failure{cnrtErrorNotSupport, "casts of 64-bit integers are not modelled"};
  }
  with_type(type, work);
}

bool is_floating(cnrtDataType_V2_t type) { return type >= cnrtDouble && type <= cnrtBfloat; }

double dequantized(double value, const cnrtQuantizedParam& quantized) {
  return std::ldexp(value - quantized.offset, quantized.position) / quantized.scale;
}

cnrtDataType_V2_t newer(cnrtDataType_t type) {
  static const auto& types = *new std::map<cnrtDataType_t, cnrtDataType_V2_t>{
      {CNRT_FLOAT16, cnrtHalf}, {CNRT_FLOAT32, cnrtFloat}, {CNRT_FLOAT64, cnrtDouble},
      {CNRT_INT8, cnrtChar},    {CNRT_INT16, cnrtShort},   {CNRT_INT32, cnrtInt},
      {CNRT_UINT8, cnrtUchar},  {CNRT_UINT16, cnrtUshort}, {CNRT_UINT32, cnrtUint},
      {CNRT_BOOL, cnrtBoolean}};
  const auto found = types.find(type);
  return found != types.end() ? found->second : cnrtUnknown;
}

// A tie has its last bit clear, and setting it moves no other value past one.
double off_a_tie(double value) {
  if (value == 0 || !std::isfinite(value)) return value;
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) | 1);
}

// Without F16C each cast of a half is a call into the compiler's library, many times slower.
template <typename From, typename To>
[[gnu::target("f16c")]] void cast_with_f16c(const void* from, void* to, int count) {
  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
    From source;
    std::memcpy(&source, static_cast<const char*>(from) + i * sizeof source, sizeof source);
    const auto target = static_cast<To>(source);
    std::memcpy(static_cast<char*>(to) + i * sizeof target, &target, sizeof target);
  }
}

}  // namespace

cnrtRet_t cnrtCreateQuantizedParam(cnrtQuantizedParam_t* quantized, int position, float scale,
                                   int offset) try {
  require(quantized != nullptr, "the pointer is null");
  *quantized = new cnrtQuantizedParam{position, scale, offset};
  return cnrtSuccess;
} catch (const Failure& failure) {
  return fail(__func__, failure);
}

cnrtRet_t cnrtDestroyQuantizedParam(cnrtQuantizedParam_t quantized) {
  delete quantized;
  return cnrtSuccess;
}

cnrtRet_t cnrtCastDataType_V2(const void* from, cnrtDataType_V2_t from_type, void* to,
                              cnrtDataType_V2_t to_type, int count, cnrtQuantizedParam_t quantized,
                              cnrtRoundingMode_t rounding) try {
  require(from != nullptr && to != nullptr, "a pointer is null");
  require(count >= 0, "the count is negative");
  require(rounding == cnrtRounding_rn || rounding == cnrtRounding_rm, "the rounding is unknown");
  if (quantized != nullptr && is_floating(from_type)) {
    throw Failure{cnrtErrorNotSupport, "quantization is modelled only for an integer source"};
  }
  const bool away = rounding == cnrtRounding_rm && to_type != cnrtDouble;
  if (__builtin_cpu_supports("x86-64-v3")) {
    if (from_type == cnrtHalf && to_type == cnrtFloat)
      return cast_with_f16c<_Float16, float>(from, to, count), cnrtSuccess;
    if (from_type == cnrtFloat && to_type == cnrtHalf && !away)
      return cast_with_f16c<float, _Float16>(from, to, count), cnrtSuccess;
  }
  with_source_type(from_type, [&](auto source) {
    with_type(to_type, [&]<typename T>(T target) {
      for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
        std::memcpy(&source, static_cast<const char*>(from) + i * sizeof source, sizeof source);
        auto value = static_cast<double>(source);
        if (quantized != nullptr) value = dequantized(value, *quantized);
        target = static_cast<T>(away ? off_a_tie(value) : value);
        std::memcpy(static_cast<char*>(to) + i * sizeof target, &target, sizeof target);
      }
    });
  });
  return cnrtSuccess;
} catch (const Failure& failure) {
  return fail("cnrtCastDataType", failure);
}

cnrtRet_t cnrtCastDataType(const void* from, cnrtDataType_t from_type, void* to,
                           cnrtDataType_t to_type, int count, cnrtQuantizedParam_t quantized) {
  return cnrtCastDataType_V2(from, newer(from_type), to, newer(to_type), count, quantized,
                             cnrtRounding_rn);
}

cnrtRet_t cnrtConvertFloatToHalf(uint16_t* half, float value) {
  return cnrtCastDataType(&value, CNRT_FLOAT32, half, CNRT_FLOAT16, 1, nullptr);
}
cnrtRet_t cnrtConvertDoubleToHalf(uint16_t* half, double value) {
  return cnrtCastDataType(&value, CNRT_FLOAT64, half, CNRT_FLOAT16, 1, nullptr);
}
cnrtRet_t cnrtConvertHalfToFloat(float* value, uint16_t half) {
  return cnrtCastDataType(&half, CNRT_FLOAT16, value, CNRT_FLOAT32, 1, nullptr);
}
cnrtRet_t cnrtConvertHalfToDouble(double* value, uint16_t half) {
  return cnrtCastDataType(&half, CNRT_FLOAT16, value, CNRT_FLOAT64, 1, nullptr);
}

// A type's last digit is one more than the power of two of its size.
int cnrtDataTypeSize(cnrtDataType_t type) { return 1 << (type & 0xF) >> 1; }

cnrtRet_t cnrtFilterReshape(void* dst, const void* src, int n, int h, int w, int c,
                            cnrtDataType_t type) try {
  require(dst != nullptr && src != nullptr && dst != src, "it needs two different arrays");
  require(n > 0 && n % 64 == 0, "the number of filters must be a multiple of 64");
  require(h > 0 && w > 0 && c > 0 && cnrtDataTypeSize(type) > 0, "each size must be positive");
  const std::size_t bytes = std::size_t{1} * h * w * c * cnrtDataTypeSize(type);
  for (int filter = 0; filter < n; ++filter) {
    std::memcpy(static_cast<char*>(dst) + (filter % 64 * (n / 64) + filter / 64) * bytes,
                static_cast<const char*>(src) + filter * bytes, bytes);
  }
  return cnrtSuccess;
} catch (const Failure& failure) {
  return fail(__func__, failure);
}
