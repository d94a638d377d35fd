// Starting other programs, with no shell in between.
#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace presil {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Command {
  Words argv;  // argv[0] is looked up in PATH
  // Changes to this process's environment; nullopt removes a variable.
  std::map<std::string, std::optional<std::string>> environment;
  std::string directory;                 // empty: this process's
  std::array<int, 3> stdio{-1, -1, -1};  // -1: this process's
  bool own_process_group = false;
};

// The program of that name in a folder of PATH, or nothing.
std::filesystem::path find_in_path(const std::string& name);

// The child starts with no signal blocked. Throws Error if the program cannot be started.
pid_t spawn(const Command& command);

// A wait status as a shell gives it: the exit status, or 128 + N after signal N.
int shell_status(int wait_status);
int wait_for(pid_t child);

struct Output {
  int status = 0;  // as from shell_status
  std::string out;
  std::string err;
};

// Runs a command to its end with `input` as its standard input, and keeps what it printed.
Output capture(Command command, const std::string& input = "");

}  // namespace presil
