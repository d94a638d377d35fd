// Verilates and compiles a design into a library that `presil run --rtl` loads.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "models/fpga/params.h"

namespace presil::rtl {

struct BuildRequest {
  std::vector<std::string> sources;  // files, folders and .f lists
  std::vector<std::string> include_folders;
  std::string output;
  fpga::Params board;  // sets those of DataWidth, BurstBeats, BurstsInFlight and Int8 that exist
  std::string top;     // empty: the one module that nothing instantiates
  bool coverage = false;
  bool waves = true;
  bool quick = false;  // compiles sooner and runs slower
  std::string verilator = "verilator";
  std::vector<std::string> verilator_arguments;
};

// Returns Verilator's warnings, and our own. Throws Error.
std::string build(const BuildRequest& request);

// Where presil's own RTL is installed.
std::filesystem::path own_sources();

// presil's own RTL in a form that does not come ready made: for another DMA, or for coverage. It is
// built on first use and kept in the user's cache folder.
std::string cached_own_design(const fpga::Params& board, bool coverage);

}  // namespace presil::rtl
