// Runs the compiler's commands side by side, in a temporary folder.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "util/os/temporary_folder.h"

namespace presil::cc {

// Thrown once a command has failed and its messages are printed.
struct CommandFailed {
  std::string messages;
};

class Jobs {
 public:
  explicit Jobs(bool verbose) : verbose_(verbose) {}

  // A new name in the temporary folder.
  std::string temporary(const std::string& extension);

  // Prints their messages in order, up to the first command that fails. Messages that an earlier
  // command gave too, as the sides of one file do, are not repeated.
  void run(const std::vector<std::vector<std::string>>& commands);

 private:
  bool verbose_;
  TemporaryFolder folder_{"presil-cc-"};
  int names_ = 0;
  std::set<std::string> printed_;
};

}  // namespace presil::cc
