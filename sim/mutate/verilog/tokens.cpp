#include "sim/mutate/verilog/tokens.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "sim/rtl/build/flattened.h"

namespace presil::mutate {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// Each comes before those that it starts with.
constexpr auto long_symbols = std::to_array<std::string_view>(
    {"<<<=", ">>>=", "===", "!==", "==?", "!=?", "<<<", ">>>", "<<=", ">>=", "<->", "==", "!=",
     "<=",   ">=",   "&&",  "||",  "<<",  ">>",  "**",  "~&",  "~|",  "~^",  "^~",  "+:", "-:",
     "::",   "++",   "--",  "+=",  "-=",  "*=",  "/=",  "%=",  "&=",  "|=",  "^=",  "->", "'{"});

// These take the rest of their line.
constexpr auto directives_with_words = std::to_array<std::string_view>(
    {"`line", "`timescale", "`default_nettype", "`pragma", "`unconnected_drive"});

bool is_space(char letter) { return std::isspace(static_cast<unsigned char>(letter)) != 0; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

// Each of these functions takes the rest of the text, and returns a length from its start.

std::size_t name_length(std::string_view rest, std::size_t from) {
  while (from < rest.size() && is_in_name(rest[from])) ++from;
  return from;
}

std::size_t length_through(std::string_view rest, std::string_view closing) {
  const std::size_t found = rest.find(closing, 2);
  return found == nowhere ? rest.size() : found + closing.size();
}

std::size_t string_length(std::string_view rest) {
  std::size_t at = 1;
  while (at < rest.size() && rest[at] != '"') at += rest[at] == '\\' ? 2 : 1;
  return std::min(at + 1, rest.size());
}

// Of 'hFF, 'sd 3 or '0; and 0 for the tick of a cast.
std::size_t based_length(std::string_view rest) {
  const auto has = [&](std::size_t at, std::string_view letters) {
    return at < rest.size() && letters.find(rest[at]) != nowhere;
  };
  if (!has(0, "'")) return 0;
  if (has(1, "01xXzZ")) return 2;
  std::size_t at = has(1, "sS") ? 2 : 1;
  if (!has(at, "bBoOdDhH")) return 0;
  ++at;
  while (has(at, " \t")) ++at;
  while (has(at, "0123456789abcdefABCDEFxXzZ?_")) ++at;
  return at;
}

// A real or a time is one token too.
std::size_t number_length(std::string_view rest) {
  std::size_t at = name_length(rest, 0);
  if (at + 1 < rest.size() && rest[at] == '.' && is_digit(rest[at + 1]))
    at = name_length(rest, at + 1);
  const bool has_exponent = rest[at - 1] == 'e' || rest[at - 1] == 'E';
  if (has_exponent && at < rest.size() && (rest[at] == '-' || rest[at] == '+'))
    return name_length(rest, at + 1);
  const std::size_t tick = std::min(rest.find_first_not_of(" \t", at), rest.size());
  const std::size_t based = based_length(rest.substr(tick));
  return based == 0 ? at : tick + based;
}

// Of what gives no token; 0 if a token starts here.
std::size_t gap_length(std::string_view rest) {
  if (is_space(rest[0])) return 1;
  const std::size_t line =
      std::min(rest.starts_with("//") || rest[0] == '`' ? rest.find('\n') : 0, rest.size());
  if (rest.starts_with("//")) return line;
  if (rest.starts_with("/*")) return length_through(rest, "*/");
  if (rest.starts_with("(*")) {
    const std::size_t next = rest.find_first_not_of(" \t\r\n", 2);
    const bool is_any_event = next == nowhere || rest[next] == ')';  // as in @(*)
    return is_any_event ? 0 : length_through(rest, "*)");
  }
  if (rest[0] != '`') return 0;
  const std::string_view directive = rest.substr(0, name_length(rest, 1));
  return std::ranges::count(directives_with_words, directive) != 0 ? line : directive.size();
}

std::pair<Token::Kind, std::size_t> kind_and_length(std::string_view rest) {
  using Kind = Token::Kind;
  if (is_digit(rest[0])) return {Kind::number, number_length(rest)};
  if (const std::size_t length = based_length(rest); length != 0) return {Kind::number, length};
  if (rest[0] == '$') return {Kind::system_name, name_length(rest, 1)};
  if (is_in_name(rest[0])) return {Kind::name, name_length(rest, 1)};
  if (rest[0] == '\\') return {Kind::name, std::ranges::find_if(rest, is_space) - rest.begin()};
  if (rest[0] == '"') return {Kind::text, string_length(rest)};
  for (const std::string_view symbol : long_symbols) {
    if (rest.starts_with(symbol)) return {Kind::symbol, symbol.size()};
  }
  return {Kind::symbol, 1};
}

}  // namespace

bool Token::is_any(std::initializer_list<std::string_view> words) const {
  return std::ranges::find(words, text) != words.end();
}

Tokens::Tokens(std::string_view text) : end_{.offset = text.size()} {
  std::size_t file = 0;
  std::size_t line = 1;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    std::size_t length = gap_length(rest);
    if (length == 0) {
      const auto [kind, token_length] = kind_and_length(rest);
      length = token_length;
      tokens_.push_back({kind, rest.substr(0, length), at, file, line});
    } else if (const auto directive = rtl::line_directive_in(rest.substr(0, length))) {
      file = std::ranges::find(files_, directive->file) - files_.begin();
      if (file == files_.size()) files_.push_back(directive->file);
      line = directive->line - 1;  // its own line has yet to end
    }
    line += std::ranges::count(rest.substr(0, length), '\n');
    at += length;
  }
  match_brackets();
}

void Tokens::match_brackets() {
  std::vector<std::size_t> open;
  for (std::size_t i = 0; i < size(); ++i) {
    after_.push_back(i + 1);
    if (tokens_[i].opens_group()) open.push_back(i);
    if (!tokens_[i].closes_group() || open.empty()) continue;
    after_[open.back()] = i + 1;
    open.pop_back();
  }
}

const Token& Tokens::operator[](std::size_t index) const {
  return index < size() ? tokens_[index] : end_;
}

const std::string& Tokens::file_of(std::size_t index) const { return files_[(*this)[index].file]; }

std::size_t Tokens::after(std::size_t index) const {
  return index < size() ? after_[index] : index + 1;
}

std::size_t Tokens::find(Span span, std::initializer_list<std::string_view> words) const {
  for (std::size_t at = span.begin; at < span.end; at = after(at)) {
    if ((*this)[at].is_any(words)) return at;
  }
  return span.end;
}

std::size_t Tokens::find_colon(Span span) const {
  int questions = 0;
  for (std::size_t at = span.begin; at < span.end; at = after(at)) {
    if ((*this)[at].is("?")) ++questions;
    if (!(*this)[at].is(":")) continue;
    if (questions == 0) return at;
    --questions;
  }
  return span.end;
}

std::vector<Span> Tokens::split(Span span) const {
  std::vector<Span> parts;
  while (!span.empty()) {
    const std::size_t comma = find(span, {","});
    parts.push_back({span.begin, comma});
    span.begin = comma + 1;
  }
  return parts;
}

std::string_view Tokens::gap_before(std::size_t index) const {
  const Token& previous = (*this)[index - 1];
  return previous.offset + previous.text.size() == (*this)[index].offset ? "" : " ";
}

std::string Tokens::text_of(Span span) const {
  std::string text;
  for (std::size_t at = span.begin; at < span.end; ++at) {
    if (at != span.begin) text += gap_before(at);
    text += (*this)[at].text;
  }
  return text;
}

Span Tokens::whole_lines(Span span) const {
  const auto share_a_line = [&](std::size_t one, std::size_t other) {
    return tokens_[one].line == tokens_[other].line && tokens_[one].file == tokens_[other].file;
  };
  while (span.begin > 0 && share_a_line(span.begin - 1, span.begin)) --span.begin;
  while (span.end < size() && share_a_line(span.end - 1, span.end)) ++span.end;
  return span;
}

}  // namespace presil::mutate
