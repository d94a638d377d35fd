#include "sim/cli/launch.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "sim/board/link/link.h"
#include "sim/client/program_kind.h"
#include "sim/session/variables/variables.h"
#include "util/os/error.h"

namespace presil::cli {
namespace {
namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string find_program(const std::string& name) {
  std::error_code ignored;
  if (name.find('/') != std::string::npos) {
    if (!fs::exists(name, ignored)) throw Error("cannot run {}: there is no such file", name);
    return name;
  }
  if (const fs::path found = find_in_path(name); !found.empty()) return found;
  throw Error("cannot run {}: it is not in PATH{}", name,
              fs::is_regular_file(name, ignored) ? "; for the file here, type ./" + name : "");
}

// The system would blame the script itself for being missing.
void require_interpreter(const std::string& path) {
  std::array<char, 256> start{};
  std::ifstream(path).getline(start.data(), start.size());
  const std::string line = start.data();
  if (!line.starts_with("#!")) return;
  if (line.ends_with('\r')) throw Error("{} has Windows line ends; convert them to LF", path);
  std::string interpreter;
  std::istringstream(line.substr(2)) >> interpreter;
  if (access(interpreter.c_str(), X_OK) != 0) {
    throw Error("cannot run {}: its interpreter '{}' is missing", path, interpreter);
  }
}

void require_dynamic(const std::string& path) {
  switch (client::kind_of_program(path.c_str())) {
    case client::ProgramKind::static_binary:
    case client::ProgramKind::static_driver:
      throw Error(
          "{} is statically linked, so presil cannot catch its device calls. Link it without "
          "-static",
          path);
    case client::ProgramKind::foreign:
      throw Error("{} is not an x86-64 program. Build it for this machine", path);
    case client::ProgramKind::set_id:
      throw Error("{} is set-user-ID or set-group-ID, which keeps presil out. Run a plain copy",
                  path);
    case client::ProgramKind::other:
      return require_interpreter(path);
  }
}

}  // namespace

Launch::Launch(const std::vector<std::string>& argv, const std::string& session_path,
               const std::string& link_name)
    : command_{.argv = argv} {
  require_dynamic(find_program(argv.at(0)));

  std::string preload = install_root() / "lib/libpresil_preload.so";
  preload_ = Descriptor(open(preload.c_str(), O_RDONLY | O_CLOEXEC));
  if (preload_.get() < 0) throw Error("{} is missing; build or install presil again", preload);
  // LD_PRELOAD has no way to quote its separators.
  if (preload.find_first_of(" :$") != std::string::npos) {
    preload = fmt::format("/proc/{}/fd/{}", getpid(), preload_.get());
  }
  const auto prepend = [&](const char* name, const std::string& value) {
    const std::string old = command_.environment[name].value_or(variable(name));
    command_.environment[name] = old.empty() ? value : value + ":" + old;
  };
#ifdef PRESIL_SANITIZER_RUNTIME
  prepend(preload_variable, PRESIL_SANITIZER_RUNTIME);
#endif
  prepend(preload_variable, preload);
  prepend(asan_variable, asan_setting);
  command_.environment[session_variable] = session_path;
  command_.environment[link::variable] = link_name;
}

}  // namespace presil::cli
