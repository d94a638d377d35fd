// libFuzzer's way into the VCD reader and the comparison.
#include <cstdlib>

#include "testbench/traces/waves/any_text.h"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace presil::waves::test;
  if (compare_with_itself({bytes, size}) == Outcome::wrong) std::abort();
  return 0;
}
