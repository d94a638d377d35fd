// The BANG C compiler driver.
//
// A BANG C file goes through clang once for the host and once for each architecture. Each time its
// includes are first expanded in place and its launches rewritten. The objects are joined into one.
#pragma once

#include <string>
#include <vector>

namespace presil::cc {

// Takes cncc's arguments, and returns 0, or 1 after printing an error.
int run(const std::vector<std::string>& arguments);

// The same job as cnas's command line, in cncc's words.
std::vector<std::string> from_cnas(const std::vector<std::string>& arguments);

}  // namespace presil::cc
