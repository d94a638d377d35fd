// What the shells' scripts offer for a half-typed command.
#pragma once

#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace presil::cli {

// As a subcommand's first argument, this asks it to complete the last of the others.
inline constexpr const char* complete_flag = "--complete";

// Of an option that takes one of a set.
std::vector<std::string> members_of(const CLI::Option& option);
// The long ones that help shows.
std::vector<std::string> option_names(const CLI::App& app);

// Prints those that start with `typed`, one a line.
void offer(const std::vector<std::string>& candidates, const std::string& typed);

// Offers the options, subcommands or values that can be the last of `words`. Bash makes three words
// of "--board=v".
void complete(const CLI::App& app, std::vector<std::string> words);

}  // namespace presil::cli
