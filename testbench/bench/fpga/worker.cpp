// fpga_bench_BOARD BOARD PART NUMBER: one part of the FPGA benchmark, under presil.
#include <map>

#include "fpga/common/fpga_common.h"
#include "testbench/bench/fpga/parts.h"

int main(int /*argc*/, char** argv) {
  using namespace presil::bench;
  namespace fpga = paddle_mobile::fpga;
  const std::map<std::string, void (*)(const Request&)> parts{
      {"large", large},
      {"sizes", sizes},
      {"activations", activations},
      {"round-trips", round_trips},
      {"real-time", real_time},
      {"cache", cache},
      {"allocations", allocations},
      {"reuse", reuse},
      {"kernels", kernels},
      {"traps", traps},
      {"growth", growth},
      {"one", [](const Request&) { fpga::fpga_free(fpga::fpga_malloc(64)); }}};
  fpga::open_device();
  parts.at(argv[2])({argv[1], std::stod(argv[3])});
}
