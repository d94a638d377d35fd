// presil run, replay and random
#include "models/boards/catalog.h"
#include "sim/board/soc/description/board_file.h"
#include "sim/cli/command.h"
#include "sim/cli/options.h"
#include "sim/cli/session.h"
#include "traces/recording/recorded_board.h"
#include "util/os/number_range.h"
#include "util/os/process.h"

namespace presil::cli {
namespace {

int run(const Words& arguments) {
  CLI::App app("Runs a program against a simulated board.", "presil run");
  app.footer(
      "The program and its arguments follow the options, after --.\n"
      "Example: presil run --board v2 --report report.json -- ./app input.bin");
  app.prefix_command();
  Session session(app, Session::Runs::program);

  const auto dashes = std::ranges::find(arguments, "--");
  if (const auto status = parse(app, {arguments.begin(), dashes})) return *status;
  Words program = app.remaining();
  const bool own_dashes = program.empty() && dashes != arguments.end();
  if (!program.empty() && program[0].starts_with('-')) {
    throw Error("{}", unknown_option(app, program[0]));
  }
  program.insert(program.end(), dashes + (own_dashes ? 1 : 0), arguments.end());
  if (program.empty()) throw Error("name a program to run, as in: presil run --board v2 -- ./app");
  if (std::filesystem::path(program[0]).filename() == "gdb") {
    fmt::print(stderr, "presil: note: gdb will stop at each register access; --gdb hides those\n");
  }
  session.choose_board();
  return session.run_program(program);
}

void require_fpga(const BoardSource& board, std::string_view command) {
  if (board.text.empty() || BoardFile(board).family() != "fpga") {
    throw Error("{} needs an FPGA board, such as --board v2", command);
  }
}

// The board file that a recording holds. That of the family "soc" names other files, so for it
// this is the file as it is today.
BoardSource board_of(const std::string& path) {
  const recording::RecordedBoard board = recording::board_of(path);
  if (board.family == "mlu") {
    throw Error(
        "{} is of a BANG C program, which cannot be replayed; `presil log` and `presil "
        "diff` read it",
        path);
  }
  if (board.family == "fpga") return {"the board in " + path, board.text};
  if (!std::filesystem::is_regular_file(board.path)) {
    throw Error("{} was recorded on the board file {}, which is not there; name one with --board",
                path, board.path);
  }
  return find_board(board.path);
}

void prepare_fpga_replay(const std::string& path, bool has_engine, Settings& settings) {
  if (!settings.replay.operations.text.empty() && !has_engine) settings.engine = EngineKind::rtl;
  const BoardSource recorded = board_of(path);
  if (settings.board.text.empty()) {
    settings.board = recorded;
  } else if (settings.board.text != recorded.text) {
    settings.replay.on_other_board = true;
  }
  require_fpga(settings.board, "replay");
}

// presil does not know a device's state, so the operations before --ops run too, untraced.
void prepare_soc_replay(const std::string& path, Settings& settings) {
  if (!settings.replay.processes.text.empty()) throw Error("--process is for FPGA recordings");
  if (settings.board.text.empty()) settings.board = board_of(path);
  if (!soc_board::is_soc(settings.board)) {
    throw Error("{} needs a board of the family \"soc\", and {} is none", path,
                settings.board.path);
  }
  if (!settings.waves.file.empty() && settings.waves.operations.text.empty())
    settings.waves.operations = settings.replay.operations;
}

int replay(const Words& arguments) {
  CLI::App app("Runs a recording on an engine, with no program, and checks its answers.",
               "presil replay");
  app.footer("Example: presil replay run.rec --engine rtl --ops 17..18 --waves failure.fst");
  std::string path;
  app.add_option("recording", path, "From `presil run --record`")->required()->type_name("FILE");
  Session session(app, Session::Runs::player);
  Settings& settings = session.settings;
  add_range_option(app, "--ops", settings.replay.operations,
                   "Skip ahead, and run only these operations: on RTL, unless --engine is given");
  add_range_option(app, "--process", settings.replay.processes,
                   "Of a run that had several, only this process, or these");
  if (const auto status = parse(app, arguments)) return *status;

  const bool is_of_soc = recording::board_of(path).family == "soc";
  session.choose_board();
  if (is_of_soc) {
    prepare_soc_replay(path, settings);
  } else {
    prepare_fpga_replay(path, app.count("--engine") != 0, settings);
  }
  return session.run_player(path);
}

int random(const Words& arguments) {
  CLI::App app("Runs constrained-random operations on an FPGA or a vector unit, with no program.",
               "presil random");
  app.footer("Example: presil random --board v2 --rtl my.so --seed 7 --count 500");
  Session session(app, Session::Runs::player);
  app.get_option("--engine")->default_str("lockstep");
  session.settings.engine = EngineKind::lockstep;
  RandomSettings& random = session.settings.random;
  app.add_option("--count", random.count, "How many operations")
      ->check(CLI::Range(std::int64_t{1}, max_random_operations))
      ->option_text("N [100]");
  app.add_option("--elements", random.max_elements, "The most elements in one")
      ->check(CLI::Range(std::int64_t{1}, max_random_elements))
      ->option_text("N [4096]");
  app.add_flag_callback(
      "--no-control", [&] { random.checks_control = false; },
      "Leave out the checks of registers, interrupts, error responses and resets");
  app.add_flag("--layers", random.has_layers,
               "On an FPGA, make half of the operations convolutions and poolings");
  if (const auto status = parse(app, arguments)) return *status;
  session.choose_board();
  if (session.settings.board.text.empty() || soc_board::is_soc(session.settings.board)) {
    throw Error("random needs an FPGA board or an MLU, such as --board v2 or --board mlu370");
  }
  if (random.has_layers && BoardFile(session.settings.board).family() != "fpga") {
    throw Error("--layers needs an FPGA board, such as --board v1");
  }
  std::optional<std::uint32_t>& stalls = session.settings.rtl.stall_percent;
  if (session.settings.runs_rtl() && !stalls) stalls = RtlSettings::usual_stall_percent;
  return session.run_player(std::nullopt);
}

const Registered<Subcommand> run_command({"run", "Run a program against a simulated board", run});
const Registered<Subcommand> replay_command({"replay", "Run a recording on any engine", replay});
const Registered<Subcommand> random_command({"random", "Run random operations on a board", random});

}  // namespace
}  // namespace presil::cli
