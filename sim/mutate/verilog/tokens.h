// The tokens of a preprocessed design, each with its place in the user's sources.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace presil::mutate {

struct Token {
  enum class Kind { name, system_name, number, text, symbol, end };

  Kind kind = Kind::end;  // a keyword is a name
  std::string_view text;
  std::size_t offset = 0;
  std::size_t file = 0;  // for Tokens::file_of
  std::size_t line = 0;

  [[nodiscard]] bool is(std::string_view word) const { return text == word; }
  [[nodiscard]] bool is_any(std::initializer_list<std::string_view> words) const;
  [[nodiscard]] bool is_name() const { return kind == Kind::name; }
  [[nodiscard]] bool opens_group() const { return is_any({"(", "[", "{", "'{"}); }
  [[nodiscard]] bool closes_group() const { return is_any({")", "]", "}"}); }
};

// Of tokens, from `begin` up to but not including `end`.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  [[nodiscard]] bool empty() const { return begin >= end; }
};

// Comments, attributes and directives give no token.
class Tokens {
 public:
  // The text must outlive this.
  explicit Tokens(std::string_view text);

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }
  // Any index past the last gives a token of the kind `end`.
  const Token& operator[](std::size_t index) const;
  [[nodiscard]] const std::string& file_of(std::size_t index) const;

  // Past the token there, or past the whole group if it is an opening bracket.
  [[nodiscard]] std::size_t after(std::size_t index) const;
  // The first of these words that lies outside all brackets, or else the span's end.
  [[nodiscard]] std::size_t find(Span span, std::initializer_list<std::string_view> words) const;
  // Likewise, a colon that belongs to no question mark.
  [[nodiscard]] std::size_t find_colon(Span span) const;
  // The parts between the commas that lie outside all brackets.
  [[nodiscard]] std::vector<Span> split(Span span) const;
  // What the brackets that open there hold.
  [[nodiscard]] Span inside(std::size_t opening) const { return {opening + 1, after(opening) - 1}; }

  // On one line, with one space wherever the source has any gap.
  [[nodiscard]] std::string text_of(Span span) const;
  // A space if the source has a gap before that token, and else nothing.
  [[nodiscard]] std::string_view gap_before(std::size_t index) const;
  // With the rest of its first and last line.
  [[nodiscard]] Span whole_lines(Span span) const;

 private:
  void match_brackets();

  std::vector<Token> tokens_;
  std::vector<std::string> files_{""};
  std::vector<std::size_t> after_;
  Token end_;
};

}  // namespace presil::mutate
