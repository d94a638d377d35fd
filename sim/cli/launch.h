// Turns the user's command into one that runs with the client.
#pragma once

#include <string>
#include <vector>

#include "util/os/files.h"
#include "util/os/process.h"

namespace presil::cli {

class Launch {
 public:
  // Throws Error for a program that is missing, or that the client cannot get into.
  Launch(const std::vector<std::string>& argv, const std::string& session_path,
         const std::string& link_name);

  [[nodiscard]] const Command& command() const { return command_; }

 private:
  Descriptor preload_;
  Command command_;
};

}  // namespace presil::cli
