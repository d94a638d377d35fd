// A design's top module, as the output of `verilator --xml-only` describes it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace presil::rtl {

struct Port {
  std::string direction;  // input, output or inout
  unsigned bits = 0;
};

struct TopModule {
  std::string name;
  // By their names, with what C++ forbids in a name escaped. Ports that are not a vector of bits,
  // such as a real or an unpacked array, are left out.
  std::map<std::string, Port> ports;

  std::vector<std::string> files;  // all that Verilator read, includes too
  // Can it change while its variables and inputs stay the same, or has it variables that Verilator
  // cannot save? Time, random numbers, files, C code and dynamic types count.
  bool has_hidden_state = false;
};

// Throws Error.
TopModule read_top_module(const std::filesystem::path& xml);

}  // namespace presil::rtl
