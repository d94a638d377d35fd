#include "sim/board/server/gdb_runs.h"

#include <algorithm>

#include "util/os/process_tree.h"

namespace presil::fpga {

bool GdbRuns::has_begun_another() {
  // Of the children of `presil run`, only gdb has any.
  std::vector<pid_t> debugged;
  for (const pid_t child : children_of(run_pid_)) {
    std::ranges::copy(children_of(child), std::back_inserter(debugged));
  }
  if (debugged_.empty()) debugged_ = debugged;
  return !debugged.empty() && std::ranges::find_first_of(debugged, debugged_) == debugged.end();
}

}  // namespace presil::fpga
