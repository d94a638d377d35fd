// What the commands that build RTL have in common.
#pragma once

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

}  // namespace presil::cli
