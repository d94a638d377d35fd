// What `presil run` was asked for, as each process of the run sees it.
#pragma once

#include <map>
#include <string>

#include "models/boards/board_file.h"

namespace presil {

struct Settings {
  BoardSource board;  // empty without --board
  bool check = true;
  // Further options by their name on the command line, without dashes: {"engine", "rtl"}.
  // A path in here is absolute, since the program may change its folder.
  std::map<std::string, std::string> options;

  [[nodiscard]] std::string option(const std::string& name,
                                   const std::string& otherwise = "") const {
    const auto found = options.find(name);
    return found == options.end() ? otherwise : found->second;
  }
};

}  // namespace presil
