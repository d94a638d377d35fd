// Converts a buffer several times, each from a thread of its own, and prints how each time went.
// A lock that a failure left held would stop the next.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "fpga/common/fpga_common.h"

namespace {

using namespace paddle_mobile;

void convert() {
  constexpr uint32_t count = 4096;
  constexpr half one = 0x3C00;
  try {
    framework::LoDTensor in;
    framework::LoDTensor out;
    std::fill_n(in.mutable_data<float>({count}), count, 1.0F);
    auto* result = out.mutable_data<half>({count});
    fpga::fpga_flush(in.data<float>(), count * sizeof(float));
    fpga::PerformBypass({fpga::DATA_TYPE_FP32,
                         fpga::DATA_TYPE_FP16,
                         fpga::LAYOUT_HWC,
                         fpga::LAYOUT_HWC,
                         {in.data<float>(), nullptr, count, 1, 1},
                         {result}});
    fpga::fpga_invalidate(result, count * sizeof(half));
    int wrong_bits = 0;
    for (uint32_t i = 0; i < count; ++i)
      wrong_bits += __builtin_popcount((result[i] ^ one) & 0xFFFF);
    std::printf("%d wrong\n", wrong_bits);
  } catch (const Error& error) {
    std::printf("%s\n", error.what());
  }
}

}  // namespace

int main(int /*argc*/, char** argv) {
  fpga::open_device();
  for (long i = std::strtol(argv[1], nullptr, 10); i > 0; --i) std::thread(convert).join();
}
