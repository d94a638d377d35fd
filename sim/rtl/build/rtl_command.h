#pragma once

#include <string>
#include <vector>

#include "models/boards/board_file.h"
#include "sim/rtl/build/builder.h"

namespace CLI {
class App;
}

namespace presil::cli {

// Those that say how to read a design's sources: --top, -I, -D and --verilator.
void add_source_options(CLI::App& app, rtl::BuildRequest& request);

// Throws Error for a bad board file.
rtl::Form form_for(const BoardSource& board);

// `presil rtl`, given the arguments after its name.
int rtl_command(const std::vector<std::string>& arguments);

}  // namespace presil::cli
