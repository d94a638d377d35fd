#include "sim/mutate/verilog/planting.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

namespace presil::mutate {
namespace {

constexpr std::string_view call = "presil_mutant(";

// The spaces end an escaped name.
std::string opening_of(unsigned number, const Edit& edit) {
  const std::string is_on = fmt::format("$c(\"{}{})\")", call, number);
  if (edit.replacement.empty()) return fmt::format(" begin if (!{}) ", is_on);
  return fmt::format(" ({} ? ({} ) : (", is_on, edit.replacement);
}

std::string_view closing_of(const Edit& edit) {
  return edit.replacement.empty() ? " end " : " )) ";
}

}  // namespace

std::string with_switches(const std::string& text, const NumberedEdits& edits) {
  // Two edits lie apart, or one within the other. The outer comes first.
  std::vector<std::pair<unsigned, const Edit*>> ordered(edits.begin(), edits.end());
  std::ranges::sort(ordered, {}, [&](const auto& numbered) {
    const auto& [number, edit] = numbered;
    return std::tuple(edit->begin, text.size() - edit->end, number);
  });
  std::string planted;
  std::size_t copied = 0;
  std::vector<const Edit*> open;
  const auto copy_up_to = [&](std::size_t offset) {
    for (; !open.empty() && open.back()->end <= offset; open.pop_back()) {
      planted.append(text, copied, open.back()->end - copied);
      planted += closing_of(*open.back());
      copied = open.back()->end;
    }
    planted.append(text, copied, offset - copied);
    copied = offset;
  };
  for (const auto& [number, edit] : ordered) {
    copy_up_to(edit->begin);
    planted += opening_of(number, *edit);
    open.push_back(edit);
  }
  copy_up_to(text.size());
  return planted;
}

std::set<unsigned> switches_in(const std::string& code) {
  std::set<unsigned> numbers;
  for (std::size_t at = code.find(call); at != std::string::npos; at = code.find(call, at + 1)) {
    numbers.insert(std::strtoul(&code[at + call.size()], nullptr, 10));
  }
  return numbers;
}

}  // namespace presil::mutate
