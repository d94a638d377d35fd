// A user's SystemC module from its library, in a kernel of its own, and the ports that it has.
#pragma once

#include <boost/mp11/list.hpp>
#include <memory>
#include <systemc>

#include "models/base/context.h"
#include "sim/session/settings.h"

namespace presil::soc_board {

// Of the sockets that presil can bind, in bits.
using SocketWidths = boost::mp11::mp_list<
    std::integral_constant<unsigned, 8>, std::integral_constant<unsigned, 16>,
    std::integral_constant<unsigned, 32>, std::integral_constant<unsigned, 64>,
    std::integral_constant<unsigned, 128>, std::integral_constant<unsigned, 256>,
    std::integral_constant<unsigned, 512>, std::integral_constant<unsigned, 1024>>;

class Module {
 public:
  struct Socket {
    sc_core::sc_object* object;
    unsigned bits;
  };

  // Leaves its kernel active. Throws Error.
  Module(const std::string& library, const std::string& name);
  ~Module() { context_.activate(); }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  void activate() { context_.activate(); }
  [[nodiscard]] ModelPorts ports() const;

  // In the order of their declarations.
  std::vector<Socket> targets;
  std::vector<Socket> initiators;
  std::vector<sc_core::sc_in<bool>*> inputs;
  std::vector<sc_core::sc_inout<bool>*> interrupts;
  std::vector<sc_core::sc_inout<bool>*> other_outputs;

 private:
  void find_ports();

  Context context_;
  std::unique_ptr<sc_core::sc_module> module_;
};

// "FILE:LINE: TYPE: MESSAGE"
std::string text_of(const sc_core::sc_report& report);

}  // namespace presil::soc_board
