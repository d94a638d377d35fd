// presil regress
#include "sim/cli/command.h"
#include "sim/cli/options.h"
#include "sim/regress/runner.h"
#include "sim/regress/suite.h"

namespace presil::cli {
namespace {

int run(const std::vector<std::string>& arguments) {
  CLI::App app("Runs a suite of tests, and compares each with its golden digests.",
               "presil regress");
  app.footer("Example: presil regress nightly.toml -j 8 --out results");
  regress::Request request;
  bool list = false;
  std::optional<unsigned> task;
  app.add_option("suite", request.suite, "The suite's file")->required()->type_name("SUITE.toml");
  app.add_option("-j,--jobs", request.jobs,
                 "Tests at a time: by default one for each core, or 32 with --slurm")
      ->check(CLI::Range(1, 1000))
      ->option_text("N");
  app.add_option("--out", request.out, "The folder for reports, waves and results")
      ->option_text("DIR [presil-regress]");
  app.add_option("--only", request.patterns,
                 "Only the tests NAME, NAME/BOARD, ... NAME/BOARD/ENGINE/SEED; * is wild")
      ->allow_extra_args(false)
      ->option_text("PATTERN");
  app.add_option("--rtl", request.rtl, "Test this design, in the place of the suite's")
      ->option_text("FILE");
  app.add_option("--rtl-coverage", request.coverage_file,
                 "Merge the RTL's line and toggle coverage, for the page and in lcov's format")
      ->option_text("FILE");
  app.add_flag("--list", list, "Print the tests' names, and run none");
  app.add_flag("--update", request.update,
               "Store the digests as the goldens, and show what changes");
  app.add_flag("--resume,!--fresh", request.resume,
               "Keep the passes of an interrupted run; or run every test, which is the default");
  app.add_flag("--strict", request.strict, "Warnings fail a test too");
  app.add_option("--waves-for", request.with_waves, "How many failures of each cause get waves")
      ->check(CLI::Range(0, 1'000'000))
      ->option_text("N [50]");
  CLI::Option* const slurm = app.add_flag("--slurm", request.slurm, "Run as a Slurm job array");
  app.add_option("--sbatch", request.sbatch_options, "An option for sbatch: --sbatch=--time=30")
      ->allow_extra_args(false)
      ->needs(slurm)
      ->option_text("OPTION");
  for (const std::string key : {"board", "engine", "seed", "stalls"}) {
    const auto refuse = [key](const std::string& /*value*/) {
      throw Error("the suite's file sets the {}; --only chooses among its tests", key);
    };
    app.add_option_function<std::string>("--" + key, refuse)->group("");
  }
  app.add_option("--task", task)->group("");
  if (const auto status = parse(app, arguments)) return *status;

  if (request.out.empty()) throw Error("--out needs the name of a folder");
  if (app.count("--rtl-coverage") != 0 && request.coverage_file.empty())
    throw Error("--rtl-coverage needs the name of a file");
  if (task) return regress::run_share(request, *task);
  if (!list) return regress::run_suite(request);
  for (const regress::Test& test : select(regress::read_suite(request.suite), request.patterns)) {
    fmt::print("{}\n", test.id);
  }
  return 0;
}

const Registered<Subcommand> registered({"regress", "Run a suite against golden digests", run});

}  // namespace
}  // namespace presil::cli
