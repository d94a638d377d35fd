// The register page: a TLM-2.0 target that hands each command's operation to its engine. Its caller
// has checked each access against the map.
#pragma once

#include <tlm_utils/passthrough_target_socket.h>

#include <systemc>
#include <tlm>

#include "models/fpga/engine_module.h"
#include "models/fpga/register_file.h"

namespace presil::fpga {

class RegisterBlock : public sc_core::sc_module {
 public:
  tlm_utils::passthrough_target_socket<RegisterBlock, 64> socket{"socket"};
  RegisterFile file;

  RegisterBlock(const sc_core::sc_module_name& name, Interface interface, Core& core,
                EngineModule& bypass, EngineModule& ew_add)
      : sc_module(name),
        file(interface),
        interface_(interface),
        core_(core),
        bypass_(bypass),
        ew_add_(ew_add) {
    socket.register_b_transport(this, &RegisterBlock::b_transport);
  }

  EngineModule& engine(Block block) { return block == Block::bypass ? bypass_ : ew_add_; }

 private:
  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    const auto offset = static_cast<std::uint32_t>(payload.get_address());
    auto& data = *reinterpret_cast<std::uint64_t*>(payload.get_data_ptr());
    const Register& target = *find_register(interface_, offset);
    if (payload.is_read()) {
      data = file.read(target, offset, payload.get_data_length(), &core_);
    } else {
      write(target, {offset, data, payload.get_data_length()}, delay);
    }
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  void write(const Register& target, const RegisterWrite& access, const sc_core::sc_time& delay) {
    auto command = file.write(target, access);
    if (!command) return core_.write(access, false);
    if (Finding* finding = std::get_if<Finding>(&*command)) {
      return core_.problems.push_back({.finding = std::move(*finding), .fatal = true});
    }
    core_.write(access, true);
    engine(target.block).command(std::get<Operation>(*command), delay);
  }

  Interface interface_;
  Core& core_;
  EngineModule& bypass_;
  EngineModule& ew_add_;
};

}  // namespace presil::fpga
