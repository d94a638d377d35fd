// presil cc
#include "sim/cli/command.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "sim/cli/completion.h"
#include "sim/mlu/compiler/driver.h"
#include "sim/mlu/runtime/chip_file.h"

namespace presil::cc {
namespace {

int compile(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments[0] != cli::complete_flag) return run(arguments);
  // cncc's flags are not in a form that CLI11 parses, so this serves only to complete them.
  CLI::App app;
  std::vector<std::string> archs;
  for (const mlu::Chip& chip : mlu::builtin_chips())
    archs.push_back(fmt::format("mtp_{}", chip.arch));
  app.add_option("--bang-mlu-arch")->check(CLI::IsMember(archs));
  app.add_option("--bang-arch")->check(CLI::IsMember({"compute_20", "compute_30", "compute_50"}));
  for (const char* name : {"--bang-device-only", "--bang-host-only"}) app.add_flag(name);
  cli::complete(app, {arguments.begin() + 1, arguments.end()});
  return 0;
}

const cli::Registered<cli::Subcommand> command({"cc", "Compile BANG C, with cncc's flags",
                                                compile});

}  // namespace
}  // namespace presil::cc
