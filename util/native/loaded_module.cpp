#include "util/native/loaded_module.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cstring>
#include <string_view>

#include "util/native/mapped_file.h"

namespace presil {
namespace {

bool is_presils(const dl_find_object& found) {
  dl_find_object own{};
  _dl_find_object(reinterpret_cast<void*>(&is_presils), &own);
  const char* path = found.dlfo_link_map->l_name;
  const char* slash = std::strrchr(path, '/');
  const std::string_view name = slash != nullptr ? slash + 1 : path;
  const bool is_this_library = found.dlfo_link_map == own.dlfo_link_map && !name.empty();
  return is_this_library || name.starts_with("libpresil_") || name == "libcnrt.so";
}

// The loader has no name for the program itself.
const char* program_path() {
  static constinit std::array<char, PATH_MAX> path{};
  if (path[0] == 0 && readlink("/proc/self/exe", path.data(), path.size() - 1) < 0) path[0] = 0;
  return path.data();
}

}  // namespace

std::optional<LoadedModule> users_module_at(std::uintptr_t address) {
  // Unlike dladdr this takes no lock, which another thread may hold while it waits for ours.
  dl_find_object found{};
  if (_dl_find_object(reinterpret_cast<void*>(address), &found) != 0 || is_presils(found)) {
    return std::nullopt;
  }
  LoadedModule module;
  module.load_bias = found.dlfo_link_map->l_addr;
  const char* name = found.dlfo_link_map->l_name;
  if (*name == 0) name = program_path();
  if (*name == '/' && std::strlen(name) < module.path.size()) {
    std::memcpy(module.path.data(), name, std::strlen(name) + 1);
    return module;
  }
  // A relative name started from a folder that the program may have left.
  const std::optional<MappedFile> file = file_mapped_at(getpid(), address);
  if (!file) return std::nullopt;
  module.path = file->path;
  return module;
}

}  // namespace presil
