#include "sim/session/finding_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <functional>

namespace presil {
namespace {
namespace fs = std::filesystem;

std::string shortened(const std::string& path) {
  std::error_code ignored;
  const std::string here = fs::current_path(ignored) / "";
  return path.starts_with(here) && here.size() > 1 ? path.substr(here.size()) : path;
}

std::string position_of(const Frame& frame) {
  if (frame.file.empty()) return fmt::format("{}+{:#x}", shortened(frame.module), frame.offset);
  return fmt::format("{}:{}", shortened(frame.file), frame.line);
}

std::string text_of(const std::vector<Frame>& stack) {
  std::string text;
  for (std::size_t i = 0; i < stack.size(); ++i) {
    const auto from = stack.begin() + std::ptrdiff_t(i);
    const auto run =
        std::find_if_not(from, stack.end(), std::mem_fn(&Frame::is_in_standard_library)) - from;
    if (run > 1) {
      text += fmt::format("    #{} to #{} in the standard library\n", i, i + run - 1);
      i += run - 1;
      continue;
    }
    std::string_view function = stack[i].function;
    if (function.starts_with("void ")) function.remove_prefix(5);  // only a template's name has it
    text += fmt::format("    #{} {}{}{}\n", i, function, function.empty() ? "" : " at ",
                        position_of(stack[i]));
  }
  return text;
}

// A program with one process and one thread need not be told which it was.
bool names_threads(const LocatedFinding& finding) {
  const auto is_not_first = [](const Thread& thread) {
    return thread.process > 1 || thread.number > 1;
  };
  return is_not_first(finding.thread) ||
         std::ranges::any_of(finding.others, is_not_first, &Place::thread);
}

}  // namespace

std::string text_of(const LocatedFinding& finding, bool colour) {
  std::string heading = fmt::format("{}: {}:", name_of(finding.severity), name_of(finding.kind));
  if (colour) {
    heading =
        fmt::format("\033[1;{}m{}\033[0m", finding.severity == Severity::error ? 31 : 35, heading);
  }
  std::string text = fmt::format("presil: {} {}\n", heading, finding.message);
  const auto add_thread = [&](std::string_view before, const Thread& thread,
                              std::string_view after) {
    const std::string name = name_of(thread);
    if (!name.empty() && names_threads(finding))
      text += fmt::format("{}in {}{}", before, name, after);
  };
  add_thread("  ", finding.thread, "\n");
  text += text_of(finding.stack);
  for (const Place& place : finding.others) {
    text += "  " + place.label;
    add_thread(", ", place.thread, "");
    text += place.stack.empty() ? "\n" : ":\n" + text_of(place.stack);
  }
  if (!finding.fix.empty()) text += fmt::format("  fix: {}\n", finding.fix);
  const auto has_line = [](const Frame& frame) { return !frame.file.empty(); };
  if (!finding.stack.empty() && std::ranges::none_of(finding.stack, has_line)) {
    text += "  note: build with -g to see source lines\n";
  }
  if (text.find(":0\n") != std::string::npos) {
    text += "  note: line 0 is code that the optimiser has merged; -Og keeps every line\n";
  }
  return text;
}

std::string text_of(const Line& line) {
  constexpr int max_frames = 4;
  std::string places;
  int shown = 0;
  const bool any_own = std::ranges::any_of(line.stack, &Frame::is_users);
  for (Frame frame : line.stack) {
    if ((any_own && !frame.is_users()) || shown == max_frames) continue;
    frame.file = fs::path(frame.file).filename();
    frame.module = fs::path(frame.module).filename();
    places += (shown++ == 0 ? "  at " : " < ") + position_of(frame);
  }
  return line.text + places + "\n";
}

}  // namespace presil
