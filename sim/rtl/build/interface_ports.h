// Verilator 5.006 describes no top module that has an interface as a port, but its refusal shows
// where each is declared.
#pragma once

#include <string>
#include <vector>

namespace presil::rtl {

struct InterfacePort {
  std::string module;
  std::string name;
  std::string type;
  std::string modport;
};

// Throws Error for one that presil cannot connect.
std::vector<InterfacePort> interface_ports_in(const std::string& verilators_output);

}  // namespace presil::rtl
