#include "sim/rtl/ports/names.h"

#include <algorithm>
#include <cctype>
#include <regex>

namespace presil::rtl {
namespace {

bool has_word(std::string_view name, const std::regex& pattern) {
  return std::ranges::any_of(
      words_of(name), [&](const std::string& word) { return std::regex_match(word, pattern); });
}

bool is_direction(const std::string& word) {
  return word == "i" || word == "o" || word == "in" || word == "out";
}

bool says_enable(std::string_view name) {
  static const std::regex enable("en|ena|enable|ce");
  return has_word(name, enable);
}

bool has_clock_word(std::string_view name) {
  static const std::regex clock(R"([a-z]*(clk|clock)(in)?\d*)");
  return has_word(name, clock);
}

}  // namespace

std::string unescaped(std::string_view name) {
  if (name.find("__") == std::string_view::npos) return std::string(name);
  static const std::regex separators("(__0[0-9a-fA-F]{2}|_)+");
  return std::regex_replace(std::string(name), separators, "_");
}

std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  unsigned char previous = '_';
  for (const unsigned char letter : unescaped(name)) {
    const bool starts_word =
        letter == '_' || (std::isupper(letter) != 0 && std::islower(previous) != 0);
    if (starts_word && !words.back().empty()) words.emplace_back();
    if (letter != '_') words.back() += static_cast<char>(std::tolower(letter));
    previous = letter;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::string spelling_of(std::string_view name, bool with_direction) {
  std::string spelling;
  for (const std::string& word : words_of(name)) {
    const bool is_structure = word == "bits" || word == "payload";
    if (!is_structure && (with_direction || !is_direction(word))) spelling += word;
  }
  return spelling;
}

bool names_a_reset(std::string_view name) {
  static const std::regex reset(
      R"(([a-z]*reset|[aphsin]?rst|(sys|soft|hw|core|axi)a?rst)[nb]?\d*)");
  return has_word(name, reset);
}

bool names_a_clock(std::string_view name) {
  static const std::regex about_a_clock("sel|div|locked|ok|valid|stable");
  return has_clock_word(name) && !names_a_reset(name) && !says_enable(name) &&
         !has_word(name, about_a_clock);
}

bool names_a_clock_enable(std::string_view name) {
  static const std::regex enable("[a-z]?clken|cke");
  return has_word(name, enable) || (has_clock_word(name) && says_enable(name)) || name == "ap_ce";
}

bool names_an_interrupt(std::string_view name) {
  static const std::regex interrupt(R"((irqs?|irqn|intr|introut|int|interrupts?|irpt)\d*)");
  return has_word(name, interrupt);
}

bool names_active_low(std::string_view name) {
  static const std::regex low(R"(n|ni|no|n(rst|reset)\d*|[a-z]*(rst|reset)[nb]\d*|irqn)");
  // Only at the end, since `b_rst` is the reset of a port named b.
  std::vector<std::string> words = words_of(name);
  std::erase_if(words, is_direction);
  const bool ends_so = !words.empty() && (words.back() == "b" || words.back() == "l");
  return ends_so || has_word(name, low);
}

}  // namespace presil::rtl
