// endings HOW [OPERATIONS [ELEMENTS]]: converts some floats, and then ends in the way that is
// named.
#include <string>

#include <unistd.h>

#include <array>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <string_view>

#include "fpga/common/fpga_common.h"

namespace fpga = paddle_mobile::fpga;

int main(int argc, char** argv) {
  const std::string_view how = argv[1];
  const int operations = argc > 2 ? std::stoi(argv[2]) : 2;
  const unsigned elements = argc > 3 ? std::stoi(argv[3]) : 256;
  fpga::open_device();
  auto* input = static_cast<float*>(fpga::fpga_malloc(elements * sizeof(float)));
  for (unsigned i = 0; i < elements; ++i) input[i] = std::sin(static_cast<float>(i));
  fpga::fpga_flush(input, elements * sizeof(float));
  std::array<float, 2> scale{};
  fpga::BypassArgs args{fpga::DATA_TYPE_FP32, fpga::DATA_TYPE_FP16};
  args.image = {input, scale.data(), elements, 1, 1};
  args.output = {fpga::fpga_malloc(elements * sizeof(float)), scale.data()};
  for (int i = 0; i < operations; ++i) fpga::PerformBypass(args);

  if (how == "crash") std::raise(SIGSEGV);
  if (how == "killed") {
    sigevent event{.sigev_signo = SIGKILL, .sigev_notify = SIGEV_SIGNAL};
    timer_t timer{};
    const itimerspec soon{.it_value = {.tv_nsec = 20'000'000}};
    timer_create(CLOCK_MONOTONIC, &event, &timer);
    timer_settime(timer, 0, &soon, nullptr);
  }
  if (how == "interrupted") kill(getppid(), SIGINT);
  if (how == "timed-out") kill(getppid(), SIGTERM);
  if (how == "kills-presil") kill(getppid(), SIGKILL), pause();
  while (how == "killed" || how == "interrupted" || how == "timed-out") fpga::PerformBypass(args);
  fpga::fpga_free(input);
  fpga::fpga_free(args.output.address);
}
