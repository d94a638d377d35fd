// The presil commands that run a test.
#pragma once

#include <string>
#include <vector>

#include "sim/regress/suite.h"
#include "util/os/process.h"

namespace presil::regress {

// The program that is running.
const std::string& presil_program();

// The test as it stands in the suite, with `more` options.
Words command_of(const Test& test, const Words& more);

// As a shell reads it back.
std::string shell_text(const Words& arguments);

}  // namespace presil::regress
