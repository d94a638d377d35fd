// presil connects plain vectors, one for each signal of a bus. A top module whose buses are
// structs, arrays or interfaces gets a module around it that has such ports.
//
//   input  req_t [1:0] cfg_req_i    cfg_0_aw_addr, cfg_0_aw_valid, ... cfg_1_aw_addr, ...
//   input  [1:0] s_axi_awvalid      s_axi_awvalid_0, s_axi_awvalid_1
//   axi_if.slave control            control_awaddr, control_awvalid, ...
#pragma once

#include "sim/rtl/build/builder.h"

namespace presil::rtl {

struct Wrapped {
  BuildRequest request;  // with the wrapper as its top, if it needs one
  std::string top;       // the user's
  PinList pins;
};

// Is it PORT.NAME=VALUE, for the interface at that port, and not the top module's NAME=VALUE?
bool is_for_an_interface(const std::string& parameter);

// The wrapper is kept in the cache folder. Throws Error.
Wrapped with_plain_ports(BuildRequest request, const std::vector<std::string>& parameters);

}  // namespace presil::rtl
