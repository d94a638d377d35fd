// Builds a design that has ports of its own, and keeps it in the user's cache folder.
#pragma once

#include "sim/rtl/build/builder.h"
#include "sim/rtl/ports/wiring.h"

namespace presil::rtl {

struct DesignSources {
  std::vector<std::string> files;  // Verilog, folders, .f lists, and C or C++ for DPI
  std::string top;
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;     // NAME or NAME=VALUE
  std::vector<std::string> parameters;  // NAME=VALUE
};

struct DesignPorts {
  std::string top;
  PinList pins;
};

// Builds nothing. Throws Error.
DesignPorts ports_of(const DesignSources& sources);

// What builds the design, once it has an output. Throws Error.
BuildRequest request_for(const DesignSources& sources, const WiringKeys& keys);

// Returns the library's path. It is built again whenever the content of any of its files has
// changed, includes too. `name` is for the line that says so. Throws Error.
std::string cached_design(const std::string& name, const DesignSources& sources,
                          const WiringKeys& keys, bool coverage);

}  // namespace presil::rtl
