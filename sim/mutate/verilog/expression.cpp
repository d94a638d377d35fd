#include "sim/mutate/verilog/expression.h"

#include <map>

namespace presil::mutate {
namespace {

using Kind = Expression::Kind;

Expression joined(Kind kind, std::size_t symbol, Expression left, Expression right) {
  Expression whole{kind, {left.span.begin, right.span.end}, symbol};
  whole.operands.push_back(std::move(left));
  whole.operands.push_back(std::move(right));
  return whole;
}

class Parser {
 public:
  Parser(const Tokens& tokens, Span span) : tokens_(tokens), at_(span.begin), end_(span.end) {}

  std::optional<Expression> whole() {
    Expression expression = conditional();
    if (has_failed_ || at_ != end_) return std::nullopt;
    return expression;
  }

 private:
  [[nodiscard]] const Token& next() const { return tokens_[at_ < end_ ? at_ : tokens_.size()]; }

  Expression conditional() {
    Expression condition = binary(1);
    if (!next().is("?")) return condition;
    const std::size_t question = at_++;
    Expression whole = joined(Kind::conditional, question, std::move(condition), conditional());
    has_failed_ |= !next().is(":");
    ++at_;
    whole.operands.push_back(conditional());
    whole.span.end = at_;
    return whole;
  }

  Expression binary(int min_precedence) {
    Expression left = unary();
    while (precedence_of(next().text) >= min_precedence) {
      const int precedence = precedence_of(next().text);
      const std::size_t symbol = at_++;
      Expression right = binary(precedence + 1);
      left = joined(Kind::binary, symbol, std::move(left), std::move(right));
    }
    return left;
  }

  Expression unary() {
    if (!next().is_any({"!", "~", "-", "+", "&", "|", "^", "~&", "~|", "~^", "^~"}))
      return primary();
    Expression whole{Kind::unary, {at_}, at_};
    ++at_;
    whole.operands.push_back(unary());
    whole.span.end = at_;
    return whole;
  }

  Expression primary() {
    Expression whole{Kind::other, {at_}, at_};
    const Token& first = next();
    if (first.is("(")) {
      whole.kind = Kind::parentheses;
      add_operand(whole, tokens_.inside(at_));
    } else if (first.is("{")) {
      add_members(whole, at_);
    } else if (first.is("'{")) {
      add_pattern(whole, at_);
    } else if (first.kind == Token::Kind::number) {
      whole.kind = Kind::number;
    } else if (first.kind == Token::Kind::symbol || first.kind == Token::Kind::end) {
      has_failed_ = true;
    }
    at_ = tokens_.after(at_);
    while (take_suffix(whole)) continue;
    whole.span.end = at_;
    return whole;
  }

  // Returns whether there was one.
  bool take_suffix(Expression& whole) {
    if (next().is_any({".", "::"})) {
      // An index before a dot may choose a generate block, and must then be constant.
      whole = {Kind::other, whole.span, at_ + 1};
      ++at_;
    } else if (next().is("[")) {
      if (whole.kind == Kind::other) whole.kind = Kind::select;
      add_index(whole, tokens_.inside(at_));
    } else if (next().is("(")) {
      whole.kind = Kind::call;
      add_arguments(whole);
    } else if (next().is("'")) {
      ++at_;
      whole = {Kind::call, whole.span, at_};
      add_operand(whole, tokens_.inside(at_));
    } else if (next().is("'{")) {
      add_pattern(whole, at_);
    } else {
      return false;
    }
    at_ = tokens_.after(at_);
    return true;
  }

  void add_operand(Expression& whole, Span span) const {
    if (std::optional<Expression> operand = parse_expression(tokens_, span))
      whole.operands.push_back(std::move(*operand));
  }

  void add_index(Expression& whole, Span index) const {
    add_operand(whole, {index.begin, tokens_.find(index, {"+:", "-:"})});
  }

  // Of a system function, only those that are values.
  void add_arguments(Expression& whole) const {
    const Token& name = tokens_[whole.symbol];
    if (name.kind == Token::Kind::system_name && !name.is_any({"$signed", "$unsigned"})) return;
    for (const Span argument : tokens_.split(tokens_.inside(at_))) add_operand(whole, argument);
  }

  void add_members(Expression& whole, std::size_t brace) const {
    whole.kind = Kind::concatenation;
    if (tokens_[brace - 1].is("inside")) return;
    Span members = tokens_.inside(brace);
    const std::vector<Span> parts = tokens_.split(members);
    if (parts.size() == 1 && !parse_expression(tokens_, members)) {
      members = tokens_.inside(tokens_.find(members, {"{"}));  // after the count
    }
    for (const Span member : tokens_.split(members)) add_operand(whole, member);
  }

  void add_pattern(Expression& whole, std::size_t brace) const {
    whole.kind = Kind::call;
    whole.symbol = brace;
    for (const Span member : tokens_.split(tokens_.inside(brace))) {
      if (tokens_[member.begin].is("default")) continue;
      const std::size_t colon = tokens_.find_colon(member);
      add_operand(whole, {colon == member.end ? member.begin : colon + 1, member.end});
    }
  }

  const Tokens& tokens_;
  std::size_t at_;
  std::size_t end_;
  bool has_failed_ = false;
};

}  // namespace

std::optional<Expression> parse_expression(const Tokens& tokens, Span span) {
  return Parser(tokens, span).whole();
}

int precedence_of(std::string_view symbol) {
  // clang-format off
  static const std::map<std::string_view, int> precedences{
      {"||", 1},
      {"&&", 2},
      {"|", 3},
      {"^", 4}, {"~^", 4}, {"^~", 4},
      {"&", 5},
      {"==", 6}, {"!=", 6}, {"===", 6}, {"!==", 6}, {"==?", 6}, {"!=?", 6},
      {"<", 7}, {"<=", 7}, {">", 7}, {">=", 7}, {"inside", 7},
      {"<<", 8}, {">>", 8}, {"<<<", 8}, {">>>", 8},
      {"+", 9}, {"-", 9},
      {"*", 10}, {"/", 10}, {"%", 10},
      {"**", 11}};
  // clang-format on
  const auto found = precedences.find(symbol);
  return found == precedences.end() ? 0 : found->second;
}

}  // namespace presil::mutate
