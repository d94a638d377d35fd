#include "sim/rtl/plugin/design.h"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>

#include "util/os/error.h"

namespace presil::rtl {
namespace {

const char* library_of(const Plugin& plugin) {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(plugin.create), &library);
  return library.dli_fname;
}

}  // namespace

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

void require_coverage(const Plugin& plugin, const std::string& path) {
  if (plugin.write_coverage != nullptr) return;
  throw Error("{} counts no lines; build it with `presil rtl build --coverage`", path);
}

const char* running_design() { return Running::path_.load(std::memory_order_relaxed); }

Design::Design(const Plugin& plugin, std::uint64_t seed, std::uint64_t period_ps,
               bool starts_random)
    : plugin_(plugin),
      path_(library_of(plugin)),
      self_(call(plugin.create, seed, period_ps, starts_random)) {}

void Design::save_state(std::string& state) {
  state.clear();
  const auto append = [](void* self, const char* bytes, std::size_t size) {
    static_cast<std::string*>(self)->append(bytes, size);
  };
  plugin_.own_ports->save_state(self_, {&state, append});
}

void Design::save_coverage(const std::string& folder) {
  if (folder.empty()) return;
  call(plugin_.write_coverage, self_,
       fmt::format("{}/{}-{}.dat", folder, getpid(), instance_).c_str());
}

}  // namespace presil::rtl
