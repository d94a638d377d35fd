// A finding whose stacks mean something outside the process that it came from.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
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
  Thread thread;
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

// A Line in its ring. The stack is encoded apart, since locating it is slow and stacks repeat.
struct EncodedLine {
  Channel channel;
  std::string_view text;
  std::string_view stack;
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
  Thread thread;
  std::vector<std::string> causes;
};

// Gives a code address as a module and an offset, or nothing to leave it out of its stack.
using FrameLocator = std::function<std::optional<Frame>(std::uintptr_t)>;

// Leaves out presil's own libraries: libpresil_*.so and libcnrt.so.
std::optional<Frame> locate_in_this_process(std::uintptr_t address);

std::vector<Frame> locate(const Stack& stack, const FrameLocator& locator);
LocatedFinding locate(const Finding& finding, const FrameLocator& locator);

}  // namespace presil
