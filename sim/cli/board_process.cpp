#include "sim/cli/board_process.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <span>

#include "models/fpga/board_file/board.h"
#include "sim/board/drivers/nodes.h"
#include "sim/board/link/waiting.h"
#include "sim/board/soc/description/nodes.h"
#include "sim/session/variables/variables.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/process.h"
#include "util/os/robust_mutex.h"

namespace presil::cli {
namespace {

constexpr std::string_view no_board =
    "the program opens an FPGA device; say which board it is for, with --board v1, v2, v2-int8 or "
    "kd";

}  // namespace

void BoardProcess::add_soc(Settings& settings) {
  const std::string root = std::filesystem::canonical(root_folder_.emplace().path);
  settings.soc.root_folder = root;
  const soc_board::Description board = soc_board::read_description(settings.board);
  for (const soc_board::Node& node : soc_board::nodes_of(board, root)) add_node(node.link);
  if (root.size() >= link_.root_folder.size()) {
    throw Error("the temporary folder's name is too long; set TMPDIR to a shorter one");
  }
  root.copy(link_.root_folder.data(), root.size());
  for (std::size_t i = 0; i < soc_board::redirected_folders.size(); ++i) {
    const std::string_view folder = soc_board::redirected_folders[i];
    folder.copy(link_.redirected.at(i).data(), folder.size());
  }
}

BoardProcess::BoardProcess(Settings& settings)
    : segment_(SharedSegment::create(sizeof(link::Link))),
      link_(*new(segment_.data()) link::Link),
      has_board_(!settings.board.text.empty() && BoardFile(settings.board).family() != "mlu") {
  link_.run_pid = getpid();
  if (soc_board::is_soc(settings.board)) {
    add_soc(settings);
  } else {
    const fpga::Params params = has_board_ ? fpga::parse_board(settings.board) : fpga::Params();
    for (const link::Node& node : fpga::nodes_of(params.interface)) add_node(node);
  }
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

bool BoardProcess::has_worked_for(std::chrono::nanoseconds time) const {
  const std::uint64_t since = link_.asked_at_ns;
  return link_.asked != link_.answered && std::chrono::nanoseconds(link::now_ns() - since) > time;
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
