#include "sim/cli/session.h"

#include <sys/wait.h>

#include <cstring>

#include "models/boards/catalog.h"
#include "sim/board/soc/description/engines.h"
#include "sim/cli/families.h"
#include "sim/cli/launch.h"
#include "sim/cli/options.h"
#include "sim/cli/supervisor.h"
#include "sim/session/variables/variables.h"
#include "util/codec/codec.h"
#include "util/os/units.h"

namespace presil::cli {
namespace {
namespace fs = std::filesystem;

int exit_status(const Ending& ending, const Collector& collector, const std::string& program) {
  const int wait_status = ending.wait_status;
  if (collector.failed()) return exit_own_failure;
  if (collector.ended()) return exit_after_finding;
  if (ending.out_of_time) {
    write_all(STDERR_FILENO,
              "presil: the time limit is reached, and the run is ended\n" + ending.places);
    return exit_out_of_time;
  }
  // The program could not take the signal, so presil has killed it.
  if (ending.interrupted_by != 0 && WIFSIGNALED(wait_status)) return 128 + ending.interrupted_by;
  if (WIFSIGNALED(wait_status) && WTERMSIG(wait_status) != SIGINT &&
      WTERMSIG(wait_status) != SIGPIPE) {
    write_all(STDERR_FILENO, fmt::format("presil: {} ended with signal {} ({})\n", program,
                                         WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status))));
  }
  if (const int status = shell_status(wait_status); status != 0) return status;
  if (ending.interrupted_by != 0) return 128 + ending.interrupted_by;
  return collector.any_error() ? exit_after_finding : 0;
}

}  // namespace

Session::Session(CLI::App& app, Runs runs) : app_(app) {
  app.add_option("--board", board_, "A name from `presil boards`, or a board file")
      ->type_name("NAME|FILE");
  app.add_option("--check", check_, "Look for bugs in the program")
      ->check(CLI::IsMember({"on", "off"}))
      ->capture_default_str()
      ->group(runs == Runs::program ? "Options" : "");
  app.add_flag("--strict", settings.strict, "Take each warning as an error");
  app.add_option("--report", report_, "Write operations, time and findings as JSON")
      ->type_name("FILE");
  app.add_option("--time-limit", time_limit_, "End the run after this long, with status 124")
      ->check(CLI::Range(0.001, 1e6))
      ->option_text("SECONDS");
  add_engine_options(app, settings);
  outputs_.add_to(app);
  debug_.add_to(app, runs == Runs::program);
}

void Session::choose_board() {
  if (!board_) return;
  settings.board = find_board(*board_);
  check_board(settings.board);
}

// An output must not replace another file of the run.
void Session::check_files(const std::string& input) const {
  std::vector<std::string> others = debug_.inputs();
  others.insert(others.end(), {settings.board.path, input, settings.rtl.design});
  std::vector<std::optional<std::string>> outputs = outputs_.files();
  outputs.insert(outputs.end(), {report_, debug_.log()});
  for (const std::string& file : {settings.waves.file, settings.rtl.coverage_file}) {
    if (!file.empty()) outputs.emplace_back(file);
  }
  for (const std::optional<std::string>& output : outputs) {
    if (!output) continue;
    require_writable(*output);
    std::error_code ignored;
    if (standard_stream(*output) >= 0 || fs::is_other(*output, ignored)) continue;
    const auto resolved = [&](const std::string& path) {
      return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    };
    if (std::ranges::find(others, resolved(*output), resolved) != others.end()) {
      throw Error("{} is already a file of this run; give the output another name", *output);
    }
    others.push_back(*output);
  }
}

int Session::run_program(const std::vector<std::string>& program) {
  check_files(program[0]);
  SharedLog log;
  BoardProcess board(settings);
  const Launch launch(program, log.path(), board.link_name());
  return run(launch.command(), log, &board);
}

int Session::run_player(const std::optional<std::string>& input) {
  check_files(input.value_or(""));
  SharedLog log;
  Command player{.argv = {install_root() / "libexec/presil-player"},
                 .environment = {{session_variable, log.path()}}};
  if (input) player.argv.push_back(*input);
  return run(player, log, nullptr);
}

void Session::prepare_for_soc() {
  if (!settings.rtl.design.empty()) {
    throw Error("--rtl is not for a board of the family \"soc\", whose file names the sources");
  }
  soc_board::choose_engines(soc_board::read_description(settings.board),
                            app_.count("--engine") != 0, settings);
}

// The RTL of a board of the family "soc" runs whenever that board is used.
bool Session::has_used_rtl(const Collector& collector, const BoardProcess* board) const {
  if (!settings.soc.devices.empty()) return board == nullptr || !board->was_never_used();
  const bool has_run_kernels = collector.total("operations", "tasks") != 0;
  if (has_run_kernels) return collector.total("builtins", "rtl") != 0;
  return collector.total("operations", "count") > collector.total("operations", "on_model");
}

int Session::run(const Command& command, SharedLog& log, BoardProcess* board) {
  settings.check = check_ == "on";
  if (soc_board::is_soc(settings.board)) prepare_for_soc();
  event::Sink* const events = outputs_.prepare(settings);
  check_engine_options(settings);
  Collector::Options options = debug_.prepare(settings);
  options.events = events;
  options.add_wave_ring = add_wave_ring;
  Collector collector(log, std::move(options));
  log.append(Record::Type::settings, codec::to_bytes(settings));
  const Ending ending =
      supervise(debug_.wrap(command), log, collector,
                {.seconds = time_limit_, .may_end = !debug_.in_gdb(), .board = board});
  collector.finish();

  // One output that fails must not cost the others.
  int status = exit_status(ending, collector, command.argv[0]);
  const auto attempt = [&](const auto& write) {
    try {
      write();
    } catch (const Error& error) {
      write_all(STDERR_FILENO, fmt::format("presil: {}\n", error.what()));
      status = exit_own_failure;
    }
  };
  attempt([&] { outputs_.finish(status); });
  const bool was_never_used = board != nullptr && board->was_never_used();
  if (was_never_used) {
    write_all(STDERR_FILENO, "presil: note: no program opened a device of the board\n");
  }
  if (const std::uint64_t on_model = collector.total("operations", "on_model"); on_model != 0) {
    const std::uint64_t on_rtl = collector.total("operations", "count") - on_model;
    write_all(
        STDERR_FILENO,
        fmt::format("presil: {} ran on the RTL, and {} of convolution or pooling on the model\n",
                    counted(on_rtl, "operation"), on_model));
  }
  std::map<std::string, std::string> members = outputs_.members();
  if (settings.engine != EngineKind::model && !has_used_rtl(collector, board)) {
    if (status == 0 && !was_never_used)
      write_all(STDERR_FILENO, "presil: note: nothing ran on the RTL\n");
    members["ran_on_rtl"] = "false";
  } else if (settings.runs_rtl() && !settings.rtl.stall_percent && status == 0 && !was_never_used) {
    write_all(STDERR_FILENO,
              "presil: note: back-pressure on the RTL was never tried; add --stalls 30\n");
  }
  write_all(STDERR_FILENO, debug_.unused_faults(collector) + collector.summary());
  attempt([&] {
    if (!report_) return;
    const std::string name = settings.board.text.empty() ? "" : BoardFile(settings.board).name();
    write_file(*report_, collector.report(name, name_of(settings.engine), members));
  });
  attempt([&] { finish_engine_outputs(settings, status); });
  return status;
}

}  // namespace presil::cli
