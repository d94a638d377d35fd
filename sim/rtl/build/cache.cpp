#include "sim/rtl/build/cache.h"

#include <unistd.h>

#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::rtl {

namespace fs = std::filesystem;

fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool named = cache != nullptr && *cache == '/';
  if (!named && home == nullptr) return {};
  const fs::path folder = (named ? fs::path(cache) : fs::path(home) / ".cache") / "presil";
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  return access(folder.c_str(), W_OK) == 0 ? folder : fs::path();
}

fs::path required_cache_folder() {
  fs::path folder = cache_folder();
  if (folder.empty()) {
    throw Error(
        "the RTL must be built for this run, and there is no cache folder to keep it in; set "
        "XDG_CACHE_HOME");
  }
  return folder;
}

std::size_t digest_of(const std::string& text) { return std::hash<std::string>()(text); }

fs::path glue_folder() { return install_root() / "share/presil/rtl-plugin"; }

std::string identity_of_glue() {
  std::string text;
  for (const char* file : {"glue.cpp", "hooks.h", "plugin.h", "vector_pins.h"}) {
    text += read_file(glue_folder() / file);
  }
  return text;
}

}  // namespace presil::rtl
