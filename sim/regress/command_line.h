// The presil commands that run a test.
#pragma once

#include <string>
#include <vector>

#include "sim/regress/suite.h"

namespace presil::regress {

using Arguments = std::vector<std::string>;

// The program that is running.
const std::string& presil_program();

// The test as it stands in the suite, with `more` options.
Arguments command_of(const Test& test, const Arguments& more);

// As a shell reads it back.
std::string shell_text(const Arguments& arguments);

}  // namespace presil::regress
