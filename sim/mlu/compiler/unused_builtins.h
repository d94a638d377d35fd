// Parsing all of the thousands of builtins would take clang longer than most kernels do.
#pragma once

#include <string>

namespace presil::cc {

// Takes a source with its includes expanded, and empties the line of each builtin that neither it
// nor the command line names. One whose name they could paste together stays. After an unknown name
// all stay, for clang to suggest one.
std::string without_unused_builtins(std::string source, const std::string& command_line);

}  // namespace presil::cc
