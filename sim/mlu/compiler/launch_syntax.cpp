#include "sim/mlu/compiler/launch_syntax.h"

#include <algorithm>
#include <cctype>
#include <string_view>
#include <vector>

namespace presil::cc {
namespace {

constexpr std::size_t none = std::string_view::npos;

bool is_word(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

// Splits just finely enough to find brackets, and skips comments and line markers. Code that an #if
// leaves out may be anything, so a stray quote ends with its line.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) {}

  // Empty at the end.
  std::string_view next() {
    skip_space();
    const std::size_t start = at_;
    at_ = std::min(token_end(), text_.size());
    return text_.substr(start, at_ - start);
  }

  [[nodiscard]] std::size_t position() const { return at_; }

 private:
  [[nodiscard]] bool sees(std::string_view what) const {
    return text_.substr(at_).starts_with(what);
  }
  [[nodiscard]] std::size_t after(std::string_view what, std::size_t from) const {
    const std::size_t found = text_.find(what, from);
    return found == none ? text_.size() : found + what.size();
  }

  void skip_space() {
    while (at_ < text_.size()) {
      const bool is_marker = sees("# ") && (at_ == 0 || text_[at_ - 1] == '\n');
      if (sees("//") ||
          (is_marker && std::isdigit(text_[std::min(at_ + 2, text_.size() - 1)]) != 0)) {
        at_ = after("\n", at_);
      } else if (sees("/*")) {
        at_ = after("*/", at_ + 2);
      } else if (std::isspace(static_cast<unsigned char>(text_[at_])) != 0 || sees("\\")) {
        ++at_;
      } else {
        return;
      }
    }
  }

  [[nodiscard]] std::size_t token_end() const {
    if (at_ == text_.size()) return at_;
    const char first = text_[at_];
    std::size_t end = at_ + 1;
    if (first == '"' || first == '\'') {
      while (end < text_.size() && text_[end] != first && text_[end] != '\n') {
        end += text_[end] == '\\' ? 2 : 1;
      }
      return end + 1;
    }
    if (first == '<' || first == '>') return text_.find_first_not_of(first, at_);
    if (!is_word(first)) return end;
    const bool is_number = std::isdigit(first) != 0;
    while (end < text_.size() && (is_word(text_[end]) || (is_number && text_[end] == '\''))) ++end;
    const std::string_view word = text_.substr(at_, end - at_);
    const bool raw = word == "R" || word == "LR" || word == "uR" || word == "UR" || word == "u8R";
    if (!raw || !text_.substr(end).starts_with('"')) return end;
    const std::string delimiter(text_.substr(end + 1, text_.find('(', end) - end - 1));
    return after(")" + delimiter + '"', end);
  }

  std::string_view text_;
  std::size_t at_ = 0;
};

int nesting(std::string_view token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

// The tokens up to the closing >>>, on one line; nothing if the statement ends first.
std::optional<std::string> configuration(Scanner& scanner) {
  std::string text;
  const char* previous_end = nullptr;
  for (int depth = 0; depth >= 0;) {
    const std::string_view token = scanner.next();
    if (token.empty() || (depth == 0 && token == ";")) break;
    if (depth == 0 && token.starts_with(">>>")) return text.append(token.substr(3));
    depth += nesting(token);
    if (previous_end != nullptr && previous_end != token.data()) text += ' ';
    text += token;
    previous_end = token.data() + token.size();
  }
  return std::nullopt;
}

// The place after the arguments' closing parenthesis.
std::size_t end_of_arguments(Scanner scanner) {
  if (scanner.next() != "(") return none;
  for (int depth = 1; depth != 0;) {
    const std::string_view token = scanner.next();
    if (token.empty()) return none;
    depth += nesting(token);
  }
  return scanner.position();
}

// Blanks a range, but for its line breaks, continuations and directives.
void blank(std::string& text, std::size_t begin, std::size_t end) {
  for (std::size_t i = begin; i < end; ++i) {
    if (text[i] == '#' && text[i - 1] == '\n') i = std::min(text.find('\n', i), end);
    if (i < end && text[i] != '\n' && text[i] != '\r' && text[i] != '\\') text[i] = ' ';
  }
}

}  // namespace

std::optional<std::string> rewrite_launches(std::string source) {
  if (source.find("<<<") == none) return source;
  std::vector<std::pair<std::size_t, std::string>> insertions;
  Scanner scanner(source);
  std::string_view previous;
  for (std::string_view token; !(token = scanner.next()).empty(); previous = token) {
    if (token != "<<<" || previous == "operator") continue;
    Scanner ahead = scanner;
    const std::optional<std::string> launch = configuration(ahead);
    if (!launch) continue;  // clang will say what is wrong
    const std::size_t end = end_of_arguments(ahead);
    if (end == none) return std::nullopt;
    blank(source, scanner.position() - token.size(), ahead.position());
    insertions.emplace_back(end, ", presil_mlu_launch(" + *launch + ")");
    scanner = ahead;
  }

  std::ranges::sort(insertions);
  std::string result;
  std::size_t copied = 0;
  for (const auto& [place, text] : insertions) {
    result.append(source, copied, place - copied).append(text);
    copied = place;
  }
  return result.append(source, copied);
}

}  // namespace presil::cc
