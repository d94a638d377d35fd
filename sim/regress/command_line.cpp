#include "sim/regress/command_line.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "util/os/files.h"

namespace presil::regress {

const std::string& presil_program() {
  static const std::string path = install_root() / "bin/presil";
  return path;
}

Words command_of(const Test& test, const Words& more) {
  const Entry& entry = *test.entry;
  Words line{presil_program()};
  const auto add = [&](const Words& words) { line.insert(line.end(), words.begin(), words.end()); };
  switch (entry.kind) {
    case Entry::Kind::program:
      add({"run"});
      break;
    case Entry::Kind::recording:
      add({"replay", entry.recording});
      break;
    case Entry::Kind::random:
      add({"random", "--count", std::to_string(entry.count), "--elements",
           std::to_string(entry.elements)});
      break;
  }
  if (!test.board.empty()) add({"--board", test.board});
  add({"--engine", test.engine, "--seed", std::to_string(test.seed)});
  if (test.engine != "model") add({"--stalls", std::to_string(test.stall_percent())});
  if (test.engine != "model" && test.soc_board.empty() && !entry.rtl.empty())
    add({"--rtl", entry.rtl});
  add({"--time-limit", fmt::format("{}", entry.time_limit)});
  if (entry.strict && std::ranges::count(entry.options, "--strict") == 0) add({"--strict"});
  add(entry.options);
  add(test.added_options);
  add(more);
  if (entry.kind == Entry::Kind::program) {
    add({"--"});
    add(entry.program);
  }
  return line;
}

std::string shell_text(const Words& arguments) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("+,-./:=@_").find(letter) != std::string::npos;
  };
  std::string text;
  for (const std::string& word : arguments) {
    if (!text.empty()) text += ' ';
    if (!word.empty() && std::ranges::all_of(word, is_plain)) {
      text += word;
      continue;
    }
    text += '\'';
    for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
    text += '\'';
  }
  return text;
}

}  // namespace presil::regress
