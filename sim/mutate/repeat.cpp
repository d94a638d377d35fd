#include "sim/mutate/repeat.h"

#include <algorithm>

#include "sim/mutate/explanations.h"
#include "sim/regress/command_line.h"
#include "util/os/units.h"
#include "util/toml/toml_table.h"

namespace presil::mutate {

std::string repeat_command(const Request& request, const Mutant& mutant) {
  const rtl::BuildRequest& design = request.design;
  Words words = Words{regress::presil_program(), "mutate", request.suite} + design.sources;
  if (!design.top.empty()) words.push_back("--top=" + design.top);
  if (request.strict) words.emplace_back("--strict");
  if (design.verilator != rtl::BuildRequest().verilator)
    words.push_back("--verilator=" + design.verilator);
  for (const std::string& folder : design.include_folders) words.push_back("-I" + folder);
  for (const std::string& pattern : request.test_patterns) words.push_back("--only=" + pattern);
  words.insert(words.end(), {"--mutant", mutant.id});
  if (!design.verilator_arguments.empty()) words.emplace_back("--");
  return regress::shell_text(words + design.verilator_arguments);
}

std::string account_of(const Verdict& verdict, const Batch& batch, const Designs& designs) {
  std::string text = description_of(verdict.mutant);
  if (verdict.fate == Fate::caught)
    text += fmt::format("caught by {}: {}\n  {}\n", verdict.test, verdict.cause, verdict.message);
  if (verdict.fate == Fate::equivalent) text += fmt::format("equivalent: {}\n", verdict.message);
  if (verdict.fate == Fate::survived) {
    text += fmt::format("it survives the {} that reach it; if it is equivalent, list it as\n  {}\n",
                        counted(verdict.tests_run, "test"), toml_text(entry_of(verdict.mutant)));
  }
  const auto last = std::ranges::find(designs.subjects, verdict.test,
                                      [](const Subject& it) { return it.test.id; });
  const regress::Test test =
      batch.test_of(verdict.test.empty() ? designs.subjects.front() : *last, 1);
  return text + fmt::format(
                    "to run {} on it, in the suite's folder:\n  PRESIL_MUTANT=1 "
                    "PRESIL_SEED={} {}\n",
                    test.id, test.seed, regress::shell_text(command_of(test, {})));
}

}  // namespace presil::mutate
