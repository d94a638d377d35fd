// Tells the presil program about boards of the family "fpga".
#include <fmt/core.h>

#include "models/fpga/board_file/board.h"
#include "sim/cli/command.h"

namespace presil::cli {
namespace {

std::string check(const BoardSource& source) {
  const fpga::Params params = fpga::parse_board(source);
  return fmt::format("{:g} MHz, {}-bit bus, {} MiB", params.clock_mhz, params.dma.bus_bits,
                     params.memory_bytes >> 20);
}

const Registered<Family> registered({"fpga", check});

}  // namespace
}  // namespace presil::cli
