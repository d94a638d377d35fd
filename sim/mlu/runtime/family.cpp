// Tells the presil program about MLU board files.
#include <fmt/core.h>

#include "sim/cli/command.h"
#include "sim/mlu/runtime/chip_file.h"

namespace presil::mlu {
namespace {

std::string describe(const BoardSource& source) {
  const Chip chip = read_chip(source);
  return fmt::format("mtp_{}, {} cores at {} MHz, {} KiB of NRAM", chip.arch,
                     chip.clusters * cores_per_cluster, chip.timing.clock_mhz,
                     chip.nram_bytes >> 10);
}

const cli::Registered<cli::Family> family({"mlu", describe});

}  // namespace
}  // namespace presil::mlu
