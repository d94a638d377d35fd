#include "sim/board/soc/model/module.h"

#include <dlfcn.h>
#include <unistd.h>

#include <boost/mp11/algorithm.hpp>
#include <tlm>

#include "sim/rtl/ports/names.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::soc_board {
namespace {

using sc_core::sc_report_handler;

using MakeDevice = sc_core::sc_module* (*)(const char* name);

// Standard output belongs to the user's program.
void show_on_standard_error(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
  if ((actions & sc_core::SC_DISPLAY) != 0) {
    write_all(STDERR_FILENO, sc_core::sc_report_compose_message(report) + "\n");
  }
  sc_report_handler::default_handler(report, actions & ~sc_core::SC_DISPLAY);
}

void take_over_reports() {
  sc_report_handler::set_handler(show_on_standard_error);
  sc_report_handler::set_actions(sc_core::SC_INFO, sc_core::SC_DISPLAY);
  sc_report_handler::set_actions("/OSCI/SystemC", sc_core::SC_INFO, sc_core::SC_DO_NOTHING);
  sc_report_handler::set_actions(sc_core::SC_FATAL, sc_core::SC_THROW);
}

MakeDevice load(const std::string& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) {
    throw Error("cannot load the model {}; build it with presil_add_model in CMake", dlerror());
  }
  void* make = dlsym(handle, "presil_make_device");
  if (make == nullptr) {
    throw Error("{} names no module; write PRESIL_DEVICE(YourModule) in one of its sources",
                library);
  }
  return reinterpret_cast<MakeDevice>(make);
}

std::vector<ModelPorts::Socket> described(const std::vector<Module::Socket>& sockets) {
  std::vector<ModelPorts::Socket> list;
  list.reserve(sockets.size());
  for (const auto& [object, bits] : sockets) list.push_back({object->basename(), bits});
  return list;
}

}  // namespace

std::string text_of(const sc_core::sc_report& report) {
  const std::string_view message = report.get_msg();
  // A place within SystemC's own library would mean nothing to the user.
  const std::string_view file = report.get_file_name();
  const bool has_place = !file.empty() && !file.substr(file.rfind('/') + 1).starts_with("sc_");
  return fmt::format("{}{}{}{}",
                     has_place ? fmt::format("{}:{}: ", file, report.get_line_number()) : "",
                     report.get_msg_type(), message.empty() ? "" : ": ", message);
}

Module::Module(const std::string& library, const std::string& name) {
  take_over_reports();
  const MakeDevice make = load(library);
  // A dot would separate two levels of the hierarchy.
  std::string plain_name = name;
  std::ranges::replace(plain_name, '.', '_');
  try {
    module_.reset(make(plain_name.c_str()));
  } catch (const sc_core::sc_report& report) {
    throw Error("the constructor of {} fails: {}", library, text_of(report));
  } catch (const std::exception& error) {
    throw Error("the constructor of {} throws: {}", library, error.what());
  }
  find_ports();
  if (targets.empty()) {
    throw Error(
        "the module of {} has no target socket of the TLM-2.0 base protocol, of 8 to 1024 bits, so "
        "no driver could reach it",
        library);
  }
}

void Module::find_ports() {
  for (sc_core::sc_object* child : module_->get_child_objects()) {
    boost::mp11::mp_for_each<SocketWidths>([&](auto bits) {
      if (dynamic_cast<tlm::tlm_base_target_socket_b<bits>*>(child) != nullptr)
        targets.push_back({child, bits});
      if (dynamic_cast<tlm::tlm_base_initiator_socket_b<bits>*>(child) != nullptr)
        initiators.push_back({child, bits});
    });
    if (auto* input = dynamic_cast<sc_core::sc_in<bool>*>(child)) inputs.push_back(input);
    if (auto* output = dynamic_cast<sc_core::sc_inout<bool>*>(child)) {
      (rtl::names_an_interrupt(output->basename()) ? interrupts : other_outputs).push_back(output);
    }
  }
  // Ports need not be given names.
  if (interrupts.empty()) interrupts.swap(other_outputs);
}

ModelPorts Module::ports() const {
  ModelPorts ports{described(targets), described(initiators)};
  for (const auto* line : interrupts) ports.interrupts.emplace_back(line->basename());
  return ports;
}

}  // namespace presil::soc_board
