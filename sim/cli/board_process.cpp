#include "sim/cli/board_process.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "models/fpga/board_file/board.h"
#include "sim/board/drivers/nodes.h"
#include "sim/board/link/waiting.h"
#include "sim/session/variables/variables.h"
#include "util/os/files.h"
#include "util/os/process.h"
#include "util/os/robust_mutex.h"

namespace presil::cli {
namespace {

constexpr std::string_view no_board =
    "the program opens an FPGA device; say which board it is for, with --board v1, v2, v2-int8 or "
    "kd";

}  // namespace

BoardProcess::BoardProcess(const BoardSource& board)
    : segment_(SharedSegment::create(sizeof(link::Link))),
      link_(*new(segment_.data()) link::Link),
      has_board_(!board.text.empty() && BoardFile(board).family() == "fpga") {
  link_.run_pid = getpid();
  const fpga::Params params = has_board_ ? fpga::parse_board(board) : fpga::Params();
  const std::vector<link::Node> nodes = fpga::nodes_of(params.interface);
  std::ranges::copy(nodes, link_.nodes.begin());
  link_.node_count = nodes.size();
  if (!has_board_) no_board.copy(link_.no_board.data(), link_.no_board.size() - 1);
  init_robust_mutex(link_.lock);
  init_robust_mutex(link_.run_alive);
  pthread_mutex_lock(&link_.run_alive);
}

BoardProcess::~BoardProcess() { pthread_mutex_unlock(&link_.run_alive); }

std::string BoardProcess::link_name() const {
  std::string name = fmt::format("{}:{}:", segment_.id(), getpid());
  for (const link::Node& node : std::span(link_.nodes).first(link_.node_count)) {
    if (node.folder.data() == std::string_view("/dev"))
      name += fmt::format("{}:", node.name.data());
  }
  return name;
}

// In a group of its own it outlives Ctrl-C, and so finishes its outputs.
pid_t BoardProcess::start(const std::string& session_path) {
  if (!has_board_) return 0;
  return spawn({.argv = {install_root() / "libexec/presil-board"},
                .environment = {{session_variable, session_path}, {link::variable, link_name()}},
                .own_process_group = true});
}

void BoardProcess::ask_to_stop(bool is_out_of_time) {
  link_.is_out_of_time = is_out_of_time ? 1 : 0;
  link_.stop_board = 1;
  ++link_.doorbell;
  link::wake(link_.doorbell);
}

void BoardProcess::turn_processes_away(int status) {
  link_.exit_status = status;
  link::wake(link_.answered);
}

}  // namespace presil::cli
