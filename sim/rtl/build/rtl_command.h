#pragma once

#include <string>
#include <vector>

namespace presil::cli {

// `presil rtl`, given the arguments after its name.
int rtl_command(const std::vector<std::string>& arguments);

}  // namespace presil::cli
