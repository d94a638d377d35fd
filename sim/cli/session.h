// What `run`, `replay` and `random` share: the options of a run, and the run itself.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/cli/board_process.h"
#include "sim/cli/debug_options.h"
#include "sim/cli/outputs.h"

namespace presil::cli {

// Each method throws Error.
class Session {
 public:
  // The options for a user's program, or those for the player.
  enum class Runs : std::uint8_t { program, player };
  Session(CLI::App& app, Runs runs);

  // The board of --board, if it was given, goes to the settings.
  void choose_board();

  // Each returns the status to exit with. No output may replace `input`.
  int run_program(const std::vector<std::string>& program);
  int run_player(const std::optional<std::string>& input);

  Settings settings;

 private:
  void check_files(const std::string& input) const;
  void prepare_for_soc();
  [[nodiscard]] bool has_used_rtl(const Collector& collector, const BoardProcess* board) const;
  int run(const Command& command, SharedLog& log, BoardProcess* board);

  const CLI::App& app_;
  std::optional<std::string> board_;
  std::optional<std::string> report_;
  std::string check_ = "on";
  double time_limit_ = 0;
  DebugOptions debug_;
  Outputs outputs_;
};

}  // namespace presil::cli
