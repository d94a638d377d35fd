// A design's top module, as the output of `verilator --xml-only` describes it.
#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace presil::rtl {

// A vector of bits within a port.
struct Field {
  std::string suffix;  // its members and indices, such as "_1_aw_addr"; empty if it is the port
  unsigned bits = 0;
};

struct Port {
  std::string direction;      // input, output or inout
  unsigned bits = 0;          // 0 unless it is packed, as an unpacked array or a real is not
  std::string name;           // as in the source
  std::vector<Field> fields;  // from the left
  bool has_members = false;
  unsigned elements = 0;  // of an unpacked array

  [[nodiscard]] unsigned element_bits() const;
};

struct Module {
  std::string name;
  std::map<std::string, Port> ports;  // by their names, with what C++ forbids in a name escaped
  // Of an interface: the signals of each, but for those that are its ports.
  std::map<std::string, std::vector<Port>> modports;
};

struct TopModule : Module {
  std::map<std::string, Module> instances;

  std::vector<std::string> files;         // all that Verilator read, includes too
  std::vector<std::string> module_files;  // those with a module that it uses
  // All that it uses, interfaces too. One with parameters has a name such as fifo__W8.
  std::set<std::string> modules;
  // Can it change while its variables and inputs stay the same, or has it variables that Verilator
  // cannot save? Time, random numbers, files, C code and dynamic types count.
  bool has_hidden_state = false;
  // The files and lines of the assertions, and the like, that are meant to hold before any reset.
  std::set<std::pair<std::string, int>> stops_at_time_zero;
};

// Throws Error.
TopModule read_top_module(const std::filesystem::path& xml);

}  // namespace presil::rtl
