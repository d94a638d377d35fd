// A finding whose stacks mean something outside the process that it came from.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "models/base/finding.h"

namespace presil {

struct Frame {
  std::string module;        // the program or library
  std::uint64_t offset = 0;  // the address as that file has it
  // Filled in by the Symbolizer, as far as the module has symbols and debug information.
  std::string function;
  std::string file;
  std::uint64_t line = 0;

  [[nodiscard]] bool is_in_standard_library() const {
    return file.starts_with("/usr/include/") || module.find("/libstdc++.so") != std::string::npos;
  }
  // Neither that, nor presil's host runtime.
  [[nodiscard]] bool is_users() const {
    return !is_in_standard_library() && !file.starts_with("presil/host/");
  }
};

struct Place {
  std::string label;
  std::vector<Frame> stack;
};

// Where a line of text goes.
enum class Channel {
  note,  // standard error
  log,   // the file of --log
};

struct Line {
  Channel channel = Channel::note;
  std::string text;
  std::vector<Frame> stack;
};

struct LocatedFinding {
  Kind kind = Kind::unsupported;
  Severity severity = Severity::error;
  bool final = false;
  std::string rule;
  std::string message;
  std::string fix;
  std::vector<Frame> stack;
  std::vector<Place> others;
};

}  // namespace presil
