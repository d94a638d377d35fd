// presil mutate
#include <algorithm>

#include "sim/cli/command.h"
#include "sim/cli/options.h"
#include "sim/mutate/campaign.h"
#include "sim/rtl/build/rtl_options.h"

namespace presil::cli {
namespace {

int run(const std::vector<std::string>& arguments) {
  CLI::App app("Plants bugs in a design, one at a time, and lists those that a suite misses.",
               "presil mutate");
  app.footer(
      "Arguments after -- go to Verilator.\n"
      "Example: presil mutate nightly.toml --count 100");
  mutate::Request request;
  app.add_option("suite", request.suite, "The suite's file")->required()->type_name("SUITE.toml");
  app.add_option("sources", request.design.sources,
                 "As for `presil rtl build`; by default presil's own, or those of the board file");
  CLI::Option* const count =
      app.add_option("--count", request.count, "Try a sample of that many mutants, and not all")
          ->check(CLI::Range(1, 1'000'000'000))
          ->option_text("N");
  app.add_option("--seed", request.seed, "Chooses the sample")
      ->check(CLI::Range(std::int64_t{0}, INT64_MAX))
      ->option_text("N [1]");
  app.add_option("--file", request.file_patterns, "Only mutants in this file or folder; * is wild")
      ->allow_extra_args(false)
      ->option_text("PATTERN");
  app.add_option("--only", request.test_patterns, "Only these tests, as for `presil regress`")
      ->allow_extra_args(false)
      ->option_text("PATTERN");
  CLI::Option* const mutant =
      app.add_option("--mutant", request.mutant, "Try only this one, and keep its design")
          ->excludes(count)
          ->option_text("ID");
  app.add_option("--retry", request.retry, "Try only the survivors of that earlier report")
      ->excludes(mutant)
      ->option_text("FILE");
  app.add_option("--out", request.out, "The folder for that design")
      ->needs(mutant)
      ->option_text("DIR [presil-mutate]");
  app.add_option("--equivalent", request.explanations, "A further file of explained mutants")
      ->allow_extra_args(false)
      ->option_text("FILE");
  CLI::Option* const report =
      app.add_option("--report", request.report, "Write each mutant's fate as JSON")
          ->option_text("FILE");
  app.add_option("--max-survivors", request.max_survivors, "Exit with 0 unless more survive")
      ->check(CLI::Range(0, 1'000'000'000))
      ->option_text("N [0]");
  app.add_option("-j,--jobs", request.jobs, "Mutants at a time, by default one for each core")
      ->check(CLI::Range(1, 1000))
      ->option_text("N");
  app.add_flag("--strict", request.strict, "Warnings fail a test too");
  app.add_flag("--list", request.list, "Print the mutants, and try none")->excludes(count, report);
  add_source_options(app, request.design);

  const auto dashes = std::ranges::find(arguments, "--");
  if (const auto status = parse(app, {arguments.begin(), dashes})) return *status;
  std::vector<std::string>& extra = request.design.verilator_arguments;
  if (dashes != arguments.end()) extra.insert(extra.end(), dashes + 1, arguments.end());
  if (mutant->count() != 0 && request.mutant.empty()) throw Error("--mutant needs a mutant's id");
  request.design.waves = !request.mutant.empty();
  return mutate::run_campaign(request);
}

const Registered<Subcommand> registered({"mutate", "Measure a suite by the planted bugs it catches",
                                         run});

}  // namespace
}  // namespace presil::cli
