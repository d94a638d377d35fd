// The presil program: finds the subcommand and turns exceptions into messages.
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "sim/cli/command.h"
#include "sim/cli/completion.h"
#include "util/os/error.h"
#include "util/os/files.h"
#include "util/os/spelling.h"

namespace presil::cli {
namespace {

void print_usage(std::FILE* stream) {
  fmt::print(stream,
             "presil runs accelerator software with no board.\n\n"
             "Usage: presil COMMAND [ARGUMENT...]\n\nCommands:\n");
  for (const Subcommand& command : registry<Subcommand>()) {
    fmt::print(stream, "  {:<10} {}\n", command.name, command.summary);
  }
  fmt::print(stream,
             "\nOptions:\n"
             "  --help     Print this; `presil COMMAND --help` describes a command\n"
             "  --home     Print the folder with presil's examples, headers and libraries\n"
             "  --version  Print the version\n"
             "\nThe manual starts at {}\n"
             "\nExample: presil run --board v2 -- ./app\n",
             (install_root() / "share/presil/manual/README.md").string());
}

std::vector<std::string> command_names() {
  std::vector<std::string> names;
  for (const Subcommand& command : registry<Subcommand>()) names.push_back(command.name);
  return names;
}

int dispatch(std::vector<std::string> arguments) {
  std::ranges::sort(registry<Subcommand>(), {}, &Subcommand::name);
  if (arguments.size() > 1 && arguments[0] == complete_flag) {
    // What follows "--" is another program's; one that is being typed starts an option.
    if (arguments.back() == "--") arguments.back() = "-";
    if (std::ranges::count(arguments, "--") != 0) return 0;
  }
  if (arguments.size() == 2 && arguments[0] == complete_flag) {
    offer(arguments[1].starts_with('-') ? std::vector<std::string>{"--help", "--home", "--version"}
                                        : command_names(),
          arguments[1]);
    return 0;
  }
  if (arguments.size() > 2 && arguments[0] == complete_flag) std::swap(arguments[0], arguments[1]);
  if (arguments.size() > 1 && arguments[0] == "help") {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  if (arguments.empty()) {
    print_usage(stderr);
    return exit_own_failure;
  }
  const std::string& name = arguments[0];
  if (name == "--help" || name == "-h" || name == "help") {
    print_usage(stdout);
    return 0;
  }
  if (name == "--version") {
    fmt::print("presil {}\n", PRESIL_VERSION);
    return 0;
  }
  if (name == "--home") {
    fmt::print("{}\n", install_root().string());
    return 0;
  }
  for (const Subcommand& command : registry<Subcommand>()) {
    if (command.name == name) return command.run({arguments.begin() + 1, arguments.end()});
  }
  if (name.starts_with('-'))
    throw Error("the command comes before its options: presil run {} ...", name);
  throw Error("there is no command '{}'; {}", name, suggest(name, command_names()));
}

}  // namespace
}  // namespace presil::cli

int main(int argc, char** argv) {
  // So that the write fails, and is named. Unlike SIG_IGN, a handler does not pass to the program.
  if (std::signal(SIGXFSZ, [](int) {}) == SIG_IGN) std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = presil::cli::dispatch({argv + 1, argv + argc});
    presil::flush_standard_output();
    return status;
  } catch (const std::exception& error) {
    fmt::print(stderr, "presil: {}\n", error.what());
    return presil::exit_own_failure;
  }
}
