#include "sim/rtl/plugin/design.h"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>

#include "util/os/error.h"

namespace presil::rtl {

const Plugin& load_plugin(const std::string& path) {
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw Error("cannot load the design {}; `presil rtl build` makes one from Verilog", dlerror());
  }
  const auto* plugin = static_cast<const Plugin*>(dlsym(library, Plugin::symbol));
  if (plugin == nullptr) throw Error("{} was not made by `presil rtl build`", path);
  if (plugin->version != Plugin::current_version) {
    throw Error("{} was made by another version of presil; run `presil rtl build` again", path);
  }
  return *plugin;
}

void Design::save_coverage(const std::string& folder) {
  if (folder.empty()) return;
  plugin_.write_coverage(self_, fmt::format("{}/{}-{}.dat", folder, getpid(), instance_).c_str());
}

}  // namespace presil::rtl
