// The three functions that Highway's dispatch needs from its library. Debian has that only as a
// shared one, which spends 5 ms timing the clock whenever a process loads it.
#include <hwy/targets.h>

namespace hwy {
namespace {

std::int64_t targets_for_test = 0;

}  // namespace

std::int64_t SupportedTargets() {
  if (targets_for_test != 0) return targets_for_test;
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("f16c") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("aes") && __builtin_cpu_supports("pclmul");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  return HWY_SSSE3 | (avx2 ? HWY_AVX2 : 0) | (avx512 ? HWY_AVX3 : 0);
}

void SetSupportedTargetsForTest(std::int64_t targets) {
  targets_for_test = targets;
  GetChosenTarget().DeInit();
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

}  // namespace hwy
