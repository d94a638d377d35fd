#include "models/boards/catalog.h"

#include <algorithm>

#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/spelling.h"

namespace presil {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t board_limit_bytes = 64 << 10;

fs::path boards_folder() { return install_root() / "share/presil/boards"; }

}  // namespace

std::vector<std::string> builtin_boards() {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(boards_folder())) {
    if (entry.path().extension() == ".toml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

BoardSource find_board(const std::string& name_or_file) {
  const std::vector<std::string> names = builtin_boards();
  fs::path path = name_or_file;
  std::error_code ignored;
  if (std::ranges::binary_search(names, name_or_file)) {
    path = boards_folder() / (name_or_file + ".toml");
  } else if (!fs::exists(path, ignored)) {
    throw Error("there is no board or board file '{}'; {} (`presil boards` lists them)",
                name_or_file, suggest(name_or_file, names));
  }
  return {path, read_file(path, board_limit_bytes)};
}

}  // namespace presil
