#include "sim/mutate/verilog/operators.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>
#include <utility>

#include "sim/mutate/verilog/logic.h"
#include "sim/rtl/ports/names.h"
#include "traces/events/hash.h"

namespace presil::mutate {
namespace {

using Kind = Expression::Kind;

// Beside these, an operand keeps its width and its sign.
constexpr const char* all_zeros = "1'sb0";
constexpr const char* all_ones = "~1'sb0";

struct Swap {
  std::string_view symbol;
  const char* kind;
};

std::optional<Swap> swap_for(std::string_view symbol) {
  constexpr const char* wrong = "wrong operator";
  constexpr const char* off = "off by one";
  static const std::map<std::string_view, Swap> swaps{
      {"<", {"<=", off}},      {"<=", {"<", off}},      {">", {">=", off}},
      {">=", {">", off}},      {"==", {"!=", wrong}},   {"!=", {"==", wrong}},
      {"===", {"!==", wrong}}, {"!==", {"===", wrong}}, {"+", {"-", wrong}},
      {"-", {"+", wrong}},     {"*", {"+", wrong}},     {"&", {"|", wrong}},
      {"|", {"&", wrong}},     {"^", {"|", wrong}},     {"&&", {"||", wrong}},
      {"||", {"&&", wrong}},   {"<<", {">>", wrong}},   {">>", {"<<", wrong}},
      {"<<<", {">>", wrong}},  {">>>", {">>", wrong}}};
  const auto found = swaps.find(symbol);
  return found == swaps.end() ? std::nullopt : std::optional(found->second);
}

// With its lowest bit inverted. Nothing for a real, a time, or a number with x or z in it.
std::optional<std::string> off_by_one(std::string_view number) {
  static const std::regex whole(
      R"([\d_]*\d|([\d_]+\s*)?'[sS]?[bBoOdDhH]\s*[\da-fA-F_]*[\da-fA-F]|'[01])");
  if (!std::regex_match(number.begin(), number.end(), whole)) return std::nullopt;
  constexpr std::string_view digits = "0123456789abcdefABCDEF";
  std::string changed(number);
  changed.back() = digits[digits.find(changed.back()) ^ 1];
  return changed;
}

class Finder {
 public:
  explicit Finder(std::string_view text) : tokens_(text), logic_(find_logic(tokens_)) {
    for (const Scope& scope : logic_.scopes) {
      if (!scope.is_module)
        shared_constants_.insert(scope.constants.begin(), scope.constants.end());
    }
  }

  std::vector<Edit> find() {
    for (const Site& site : logic_.sites) {
      site_ = &site;
      visit(site);
    }
    return std::move(edits_);
  }

 private:
  // ---- Questions about the code.

  [[nodiscard]] const Scope& scope() const { return logic_.scopes[site_->scope]; }
  [[nodiscard]] const Token& symbol_of(const Expression& it) const { return tokens_[it.symbol]; }
  [[nodiscard]] std::string text_of(const Expression& it) const { return tokens_.text_of(it.span); }

  template <typename Test>
  [[nodiscard]] bool has_token(Span span, Test test) const {
    for (std::size_t at = span.begin; at < span.end; ++at) {
      if (test(at)) return true;
    }
    return false;
  }

  [[nodiscard]] bool is_constant(const Expression& expression) const {
    return !has_token(expression.span, [&](std::size_t at) {
      const Token& token = tokens_[at];
      if (token.is_any({"$time", "$random", "$urandom"})) return true;
      const bool is_member = tokens_[at - 1].is(".");
      const bool is_no_value = tokens_[at + 1].is_any({"::", "'", "'{", "("}) || token.is("inside");
      return token.is_name() && !is_member && !is_no_value &&
             !scope().constants.contains(token.text) && !shared_constants_.contains(token.text);
    });
  }

  [[nodiscard]] bool is_logical(const Expression& it) const {
    return (it.kind == Kind::binary && symbol_of(it).is_any({"&&", "||", "&", "|"})) ||
           (it.kind == Kind::unary && symbol_of(it).is_any({"!", "~"}));
  }

  // As in `HAS_FIFO && valid`.
  [[nodiscard]] bool has_constant_term(const Expression& it) const {
    if (!is_logical(it) && it.kind != Kind::parentheses) return is_constant(it);
    return std::ranges::any_of(it.operands,
                               [&](const auto& term) { return has_constant_term(term); });
  }

  // Verilator calls a function on both sides of a switch, and one in C may count its calls.
  [[nodiscard]] bool may_be_copied(const Expression& it) const {
    return !has_token(it.span, [&](std::size_t at) {
      return logic_.imported_functions.contains(tokens_[at].text);
    });
  }

  // Is it only a reset's name, perhaps inverted or compared with a number?
  [[nodiscard]] bool is_reset(Span span) const {
    constexpr std::size_t max_tokens = 5;
    return span.end - span.begin <= max_tokens &&
           has_token(span, [&](std::size_t at) { return rtl::names_a_reset(tokens_[at].text); });
  }

  // ---- The edits.

  // The user sees `shown` replaced with `after`. The design has `planted` replaced with
  // `replacement`, which does the same.
  void add(const char* kind, Span shown, const std::string& after, Span planted,
           const std::string& replacement) {
    const Span lines = tokens_.whole_lines(shown);
    std::string changed = tokens_.text_of({lines.begin, shown.begin});
    if (!changed.empty()) changed += tokens_.gap_before(shown.begin);
    changed += after;
    if (shown.end != lines.end) changed += tokens_.gap_before(shown.end);
    changed += tokens_.text_of({shown.end, lines.end});
    Mutant mutant{.file = tokens_.file_of(shown.begin),
                  .line = tokens_[shown.begin].line,
                  .kind = kind,
                  .original = tokens_.text_of(lines),
                  .changed = std::move(changed),
                  .before = tokens_.text_of(shown),
                  .after = after};
    mutant.id = id_of(mutant);
    const Token& last = tokens_[planted.end - 1];
    edits_.push_back({std::move(mutant), std::string(scope().is_module ? scope().name : ""),
                      tokens_[planted.begin].offset, last.offset + last.text.size(), last.line,
                      replacement});
  }

  void replace(const char* kind, const Expression& expression, const std::string& with) {
    add(kind, expression.span, with, expression.span, with);
  }

  std::string id_of(const Mutant& mutant) {
    std::string key =
        fmt::format("{}\n{}\n{}\n{}\n", std::filesystem::path(mutant.file).filename().string(),
                    scope().name, mutant.original, mutant.changed);
    std::erase(key, ' ');
    const std::uint64_t hash = hash_bytes(key.data(), key.size(), earlier_uses_[key]++);
    return fmt::format("{:016x}", hash).substr(0, 10);
  }

  void visit(const Site& site) {
    const Span span = site.expression.span;
    if (site.kind == Site::Kind::assignment) {
      add(is_reset(site.condition) ? "dropped reset" : "dropped assignment", span, ";", span, "");
    } else if (site.kind == Site::Kind::condition) {
      visit_condition(site.expression);
    } else if (site.kind == Site::Kind::net) {
      visit_net(site);
    } else {
      visit(site.expression);
    }
  }

  void visit_net(const Site& net) {
    const std::string target = tokens_.text_of(net.target);
    if (target.find("unused") != std::string::npos) return;  // as Verilator's lint has it
    visit(net.expression);
    const Span span = net.expression.span;
    const bool is_unlike_zero = has_token(span, [&](std::size_t at) {
      const Token& token = tokens_[at];
      const bool floats =
          token.kind == Token::Kind::number && token.text.find_first_of("zZ") != std::string::npos;
      return floats || token.text.ends_with("'{");
    });
    if (is_unlike_zero || scope().arrays.contains(target) || is_constant(net.expression)) return;
    add("dropped assignment", span, "0", span, all_zeros);
  }

  void visit_condition(const Expression& condition) {
    if (!has_constant_term(condition)) {
      replace("stuck condition", condition, "1'b1");
      replace("stuck condition", condition, "1'b0");
    }
    if (!is_constant(condition)) visit(condition);
  }

  void visit(const Expression& expression) {
    if (expression.kind == Kind::number) {
      const std::optional<std::string> changed = off_by_one(text_of(expression));
      if (changed) replace("wrong constant", expression, *changed);
    }
    if (expression.kind == Kind::unary) change_unary(expression);
    if (expression.kind == Kind::binary) {
      swap_operator(expression);
      if (is_logical(expression)) drop_terms(expression);
    }
    for (const Expression& operand : expression.operands) {
      if (expression.kind == Kind::conditional && &operand == expression.operands.data()) {
        visit_condition(operand);
      } else if (is_worth_changing(expression, operand)) {
        const Expression* const outer = std::exchange(parent_, &expression);
        visit(operand);
        parent_ = outer;
      }
    }
  }

  [[nodiscard]] bool is_worth_changing(const Expression& whole, const Expression& operand) const {
    const bool is_number = operand.kind == Kind::number;
    if (whole.kind == Kind::concatenation) return !is_number;  // that is mostly padding
    if (whole.kind == Kind::select) {
      const bool may_be_driven = site_->kind == Site::Kind::connection;
      return !may_be_driven && (is_number || !is_constant(operand));
    }
    return !is_logical(whole) || is_number || !is_constant(operand);
  }

  void change_unary(const Expression& expression) {
    if (is_constant(expression) || !may_be_copied(expression)) return;
    const Token& symbol = symbol_of(expression);
    const std::string operand = text_of(expression.operands[0]);
    if (symbol.is("!")) {
      add("dropped negation", expression.span, operand, expression.span, "!(!" + operand + " )");
    } else if (symbol.is_any({"~", "-"})) {
      replace("dropped negation", expression, operand);
    } else if (symbol.is_any({"&", "|"})) {
      replace("wrong operator", expression, (symbol.is("&") ? "|" : "&") + operand);
    }
  }

  void swap_operator(const Expression& expression) {
    const std::optional<Swap> swap = swap_for(symbol_of(expression).text);
    if (!swap || !may_be_copied(expression)) return;
    if (is_logical(expression) && has_constant_term(expression)) return;
    const int precedence = precedence_of(swap->symbol);
    const auto operand = [&](const Expression& it, int min_precedence) {
      const bool is_loose =
          it.kind == Kind::binary && precedence_of(symbol_of(it).text) < min_precedence;
      return is_loose ? "(" + text_of(it) + ")" : text_of(it);
    };
    const std::string left = operand(expression.operands[0], precedence);
    const std::string right = operand(expression.operands[1], precedence + 1);
    std::string shown = fmt::format("{} {} {}", left, swap->symbol, right);
    const bool binds_looser = precedence < precedence_of(symbol_of(expression).text);
    if (binds_looser && parent_ != nullptr && parent_->kind == Kind::binary)
      shown = "(" + shown + ")";
    replace(swap->kind, expression, shown);
  }

  void drop_terms(const Expression& expression) {
    const Token& symbol = symbol_of(expression);
    for (const std::size_t side : {0, 1}) {
      const Expression& term = expression.operands[side];
      // In a chain such as a & b & c, each term is dropped by itself.
      const bool is_chain = term.kind == Kind::binary && symbol_of(term).is(symbol.text);
      if (is_chain || has_constant_term(term)) continue;
      add(is_reset(term.span) ? "dropped reset" : "dropped term", expression.span,
          text_of(expression.operands[1 - side]), term.span,
          symbol.is_any({"&", "&&"}) ? all_ones : all_zeros);
    }
  }

  Tokens tokens_;
  Logic logic_;
  std::set<std::string_view> shared_constants_;
  const Site* site_ = nullptr;
  const Expression* parent_ = nullptr;
  std::map<std::string, std::uint64_t> earlier_uses_;  // a module may have one line several times
  std::vector<Edit> edits_;
};

}  // namespace

std::vector<Edit> find_edits(std::string_view text) { return Finder(text).find(); }

}  // namespace presil::mutate
