// `presil rtl` as a program of its own. The build makes presil's designs with it, so that they are
// not Verilated again each time that another part of presil changes.
#include <fmt/core.h>

#include "sim/rtl/build/rtl_command.h"
#include "util/os/error.h"

int main(int argc, char** argv) {
  try {
    return presil::cli::rtl_command({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "presil: {}\n", error.what());
    return presil::exit_own_failure;
  }
}
