// Verilates and compiles a design into a library that `presil run --rtl` loads.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "models/fpga/params.h"
#include "sim/rtl/build/flattened.h"
#include "sim/rtl/build/netlist.h"
#include "sim/rtl/plugin/plugin.h"
#include "sim/rtl/ports/pins.h"

namespace presil::rtl {

// What a board needs of a design.
struct Form {
  std::uint32_t bus_bits = 0;  // 0 for an MLU's vector unit, or Plugin::with_own_ports
  std::map<std::string, std::uint32_t> parameters;  // those that the top module has are set

  [[nodiscard]] bool is_vector_unit() const { return bus_bits == 0; }
  [[nodiscard]] bool has_own_ports() const { return bus_bits == Plugin::with_own_ports; }
};

Form form_of(const fpga::Params& board);
Form vector_form(bool mlu200);

struct BuildRequest {
  std::vector<std::string> sources;  // files, folders and .f lists
  std::vector<std::string> include_folders;
  std::string output;
  Form form;
  std::string top;  // empty: the one module that nothing instantiates
  bool coverage = false;
  bool waves = true;
  bool quick = false;  // compiles sooner and runs slower
  std::string verilator = "verilator";
  std::vector<std::string> verilator_arguments;

  std::optional<Flattened> flattened;  // Verilator reads this in the place of its files
  std::string c_header;                // declares what the design calls with $c

  // For a design with its own ports.
  std::vector<std::string> c_sources;  // of its DPI functions
  std::function<std::vector<Pin>(const PinList&)> clocks_among;
};

struct Built {
  std::string warnings;            // Verilator's
  std::string notes;               // our own
  std::vector<std::string> files;  // all that it was built from
  std::string code;                // the C++ that Verilator made of the design
};

// Each throws Error.
Built build(const BuildRequest& request);
TopModule describe(const BuildRequest& request);
Flattened flatten(const BuildRequest& request);

// Its inputs and outputs.
PinList pins_of(const Module& module);

// Where presil's own RTL is installed.
std::filesystem::path own_sources();

// presil's own RTL in a form that does not come ready made: for another DMA, or for coverage. It is
// built on first use and kept in the user's cache folder.
std::string cached_own_design(const Form& form, bool coverage);

}  // namespace presil::rtl
