// The run's link, and the board's process at its other end.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>

#include "sim/board/link/link.h"
#include "sim/session/settings.h"
#include "util/os/shared_segment.h"
#include "util/os/temporary_folder.h"

namespace presil::cli {

class BoardProcess {
 public:
  // Makes the link, and the board's sysfs, whose folder goes to the settings. Without an FPGA board
  // the link has no process behind it, and a program that opens a node is told so. Throws Error.
  explicit BoardProcess(Settings& settings);
  ~BoardProcess();
  BoardProcess(const BoardProcess&) = delete;
  BoardProcess& operator=(const BoardProcess&) = delete;

  [[nodiscard]] std::string link_name() const;  // the value of link::variable

  // Returns the process's id, or 0 if there is no board. Throws Error.
  pid_t start(const std::string& session_path);
  // It finishes its work and its outputs, and exits.
  // On the request that a process is waiting for.
  [[nodiscard]] bool has_worked_for(std::chrono::nanoseconds time) const;
  void ask_to_stop(bool is_out_of_time);

  // Each process that needs the board from now on exits with that status.
  void turn_processes_away(int status);
  // Has a board with the user's own designs had no request?
  [[nodiscard]] bool was_never_used() const { return root_folder_ && link_.queued == 0; }
  // Has a process opened a node in a run without a board?
  [[nodiscard]] bool was_missed() const { return link_.board_was_missed != 0; }

 private:
  void add_node(const link::Node& node) { link_.nodes.at(link_.node_count++) = node; }
  void add_soc(Settings& settings);

  std::optional<TemporaryFolder> root_folder_;
  SharedSegment segment_;
  link::Link& link_;
  bool has_board_;
};

}  // namespace presil::cli
