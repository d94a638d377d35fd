// Shared parts of the subcommands' option parsing.
#pragma once

#include <CLI/CLI.hpp>

#include <optional>
#include <string>
#include <vector>

#include "sim/session/settings.h"
#include "util/os/error.h"

namespace presil::cli {

// Returns the status to exit with after --help, a completion or a usage error, already printed.
std::optional<int> parse(CLI::App& app, const std::vector<std::string>& arguments);

// "there is no option --borad; did you mean '--board'?"
std::string unknown_option(const CLI::App& app, const std::string& word);

// Adds an option that takes a number or a range. `name` has its dashes.
void add_range_option(CLI::App& app, const std::string& name, RangeOption& range,
                      const std::string& help);

// The options of `presil run` that choose and set up the engine.
void add_engine_options(CLI::App& app, Settings& settings);

// Called before the program starts. Throws Error if the engine cannot run on the board.
void check_engine_options(Settings& settings);

// Called after the program has ended, however it did.
void finish_engine_outputs(const Settings& settings, int status);
// For a process that starts to trace RTL. Returns the ring's id.
int add_wave_ring();

}  // namespace presil::cli
