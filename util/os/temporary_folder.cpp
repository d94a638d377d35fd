#include "util/os/temporary_folder.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "util/os/error.h"

namespace presil {
namespace fs = std::filesystem;

TemporaryFolder::TemporaryFolder(const std::string& prefix) {
  std::string name = fs::absolute(fs::temp_directory_path() / (prefix + "XXXXXX"));
  if (mkdtemp(name.data()) == nullptr)
    throw Error("cannot make {}: {}", name, std::strerror(errno));
  path = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

}  // namespace presil
