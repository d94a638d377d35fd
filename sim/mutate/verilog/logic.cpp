#include "sim/mutate/verilog/logic.h"

#include <algorithm>
#include <utility>

namespace presil::mutate {
namespace {

class Reader {
 public:
  explicit Reader(const Tokens& tokens) : tokens_(tokens), is_run_time_(tokens.size()) {}

  Logic read() {
    while (at_ < tokens_.size()) item();
    leave_out_constant_functions();
    return std::move(logic_);
  }

 private:
  struct Function {
    std::size_t name;
    Span body;
  };

  [[nodiscard]] const Token& next() const { return tokens_[at_]; }
  [[nodiscard]] bool is_at_end() const { return at_ >= tokens_.size(); }
  [[nodiscard]] Span rest() const { return {at_, tokens_.size()}; }
  void step() { at_ = tokens_.after(at_); }

  bool take(std::initializer_list<std::string_view> words) {
    if (!next().is_any(words)) return false;
    ++at_;
    return true;
  }

  // Returns what comes before it.
  Span take_through(std::string_view word) {
    const Span span{at_, tokens_.find(rest(), {word})};
    at_ = span.end + 1;
    return span;
  }

  void skip_label() {
    if (take({":"})) ++at_;
  }

  void skip_delay() {
    if (take({"#"})) step();
  }

  void add(Site::Kind kind, Span span, Span target = {}) {
    std::optional<Expression> expression = parse_expression(tokens_, span);
    if (!expression) return;
    mark_calls(*expression);
    logic_.sites.push_back({kind, std::move(*expression), scope_, target});
  }

  // ---- What a module holds. Generate blocks need no handling, since their items are like any.

  void item() {
    if (take({"module", "macromodule", "interface"})) {
      begin_scope(true);
    } else if (take({"package"})) {
      begin_scope(false);
    } else if (take({"endmodule", "endinterface", "endpackage"})) {
      scope_ = 0;
    } else if (take({"assign"})) {
      if (next().is("(")) step();  // its strengths
      nets();
    } else if (take({"wire", "tri", "uwire"})) {
      nets();
    } else if (take({"always", "always_ff", "always_comb", "always_latch"})) {
      statement();
    } else if (take({"initial", "final"})) {
      statement_without_logic();
    } else if (take({"function", "task"})) {
      function();
    } else if (take({"import", "export", "extern"})) {
      prototype();
    } else if (next().is_any({"parameter", "localparam", "genvar"})) {
      declare_constants(take_through(";"));
    } else if (take({"typedef", "modport"})) {
      take_through(";");
    } else if (take({"assert", "assume", "cover", "restrict"})) {
      take({"property", "sequence"});
    } else if (next().is_any(
                   {"class", "property", "sequence", "specify", "primitive", "program"})) {
      take_through("end" + std::string(next().text));
    } else {
      other_item();
    }
  }

  void begin_scope(bool is_module) {
    take({"automatic", "static"});
    scope_ = logic_.scopes.size();
    logic_.scopes.push_back({next().text, is_module});
    ++at_;
    while (next().is("import")) take_through(";");
    if (take({"#"})) {
      declare_constants(tokens_.inside(at_));
      step();
    }
    if (next().is("(")) declare_arrays(tokens_.inside(at_));
    take_through(";");
  }

  void other_item() {
    const Token& previous = tokens_[at_ - 1];
    declare_arrays({at_, at_ + 1});
    if (next().is("(") && previous.is("for") && tokens_[at_ + 1].is("genvar")) {
      logic_.scopes[scope_].constants.insert(tokens_[at_ + 2].text);
    } else if (next().is("(") && !previous.is("#")) {
      for (const Span port : tokens_.split(tokens_.inside(at_))) {
        if (tokens_[port.begin].is(".") && tokens_[port.begin + 2].is("("))
          add(Site::Kind::connection, tokens_.inside(port.begin + 2));
      }
    }
    step();
  }

  void declare_constants(Span list) {
    for (const Span part : tokens_.split(list)) {
      std::string_view name;
      const std::size_t equals = tokens_.find(part, {"="});
      for (std::size_t at = part.begin; at < equals; at = tokens_.after(at)) {
        if (tokens_[at].is_name()) name = tokens_[at].text;
      }
      logic_.scopes[scope_].constants.insert(name);
    }
  }

  // The name of a type may get in too, which does no harm.
  void declare_arrays(Span span) {
    for (std::size_t at = span.begin; at < span.end; at = tokens_.after(at)) {
      if (tokens_[at + 1].is("[")) logic_.scopes[scope_].arrays.insert(tokens_[at].text);
    }
  }

  void nets() {
    const bool declares = !tokens_[at_ - 1].is_any({"assign", ")"});
    skip_delay();
    for (const Span part : tokens_.split(take_through(";"))) {
      const std::size_t equals = tokens_.find(part, {"="});
      if (declares) declare_arrays({part.begin, equals});
      const std::size_t target = declares ? equals - 1 : part.begin;
      add(Site::Kind::net, {equals + 1, part.end}, {target, equals});
    }
  }

  void prototype() {
    const Span words = take_through(";");
    if (tokens_[words.begin].kind != Token::Kind::text) return;
    logic_.imported_functions.insert(tokens_[tokens_.find(words, {"("}) - 1].text);
  }

  void function() {
    const std::size_t name = tokens_.find(take_through(";"), {"("}) - 1;
    const std::size_t begin = at_;
    is_in_function_ = tokens_[tokens_.find(rest(), {"endfunction", "endtask"})].is("endfunction");
    statements_through({"endfunction", "endtask"});
    is_in_function_ = false;
    functions_.push_back({name, {begin, at_}});
  }

  // ---- Statements. Each method returns whether the statement does more than check and print.

  bool statements_through(std::initializer_list<std::string_view> closing) {
    bool has_effect = false;
    while (!is_at_end() && !take(closing)) has_effect |= statement();
    skip_label();
    return has_effect;
  }

  bool statement() {
    if (next().is_name() && tokens_[at_ + 1].is(":") && !next().is_any({"begin", "fork"})) at_ += 2;
    take({"unique", "unique0", "priority"});
    if (take({"begin", "fork"})) {
      skip_label();
      return statements_through({"end", "join", "join_any", "join_none"});
    }
    if (take({"if"})) return if_statement();
    if (take({"case", "casez", "casex"})) return case_statement();
    if (take({"for", "foreach", "while", "repeat", "wait", "@", "#"})) {
      step();
      return statement();
    }
    if (take({"forever"})) return statement();
    if (take({"do"})) {
      const bool has_effect = statement();
      take_through(";");
      return has_effect;
    }
    if (take({"assert", "assume", "cover"})) {
      assertion();
      return false;
    }
    return simple_statement(take_through(";"));
  }

  void statement_without_logic() {
    const std::size_t begin = at_;
    const std::size_t sites = logic_.sites.size();
    statement();
    logic_.sites.resize(sites);
    mark_run_time({begin, at_});
  }

  void assertion() {
    take({"property", "final"});
    skip_delay();
    mark_run_time(tokens_.inside(at_));
    step();
    if (take({";"})) return;  // an `else` after that is an outer `if`'s
    if (!next().is("else")) statement_without_logic();
    if (take({"else"})) statement_without_logic();
  }

  bool if_statement() {
    const Span condition = tokens_.inside(at_);
    step();
    const Span outer = std::exchange(condition_, condition);
    bool has_effect = statement();
    condition_ = {};
    if (take({"else"})) has_effect |= statement();
    condition_ = outer;
    if (has_effect) {
      add(Site::Kind::condition, condition);
    } else {
      mark_run_time(condition);
    }
    return has_effect;
  }

  bool case_statement() {
    add(Site::Kind::value, tokens_.inside(at_));
    step();
    take({"inside"});
    bool has_effect = false;
    while (!is_at_end() && !take({"endcase"})) {
      if (take({"default"})) {
        take({":"});
      } else {
        at_ = tokens_.find_colon(rest()) + 1;
      }
      has_effect |= statement();
    }
    return has_effect;
  }

  bool simple_statement(Span span) {
    const Token& first = tokens_[span.begin];
    if (span.empty() || first.kind == Token::Kind::system_name) {
      mark_run_time(span);
      return false;
    }
    const std::size_t symbol = tokens_.find(
        span, {"=", "<=", "+=", "-=", "*=", "&=", "|=", "^=", "<<=", ">>=", ">>>=", "++", "--"});
    if (first.is_any({"parameter", "localparam"})) {
      declare_constants(span);
    } else if (first.is("return")) {
      add(Site::Kind::value, {span.begin + 1, span.end});
    } else if (symbol == span.end) {
      is_run_time_[span.begin] = true;  // it may be a task's call
    } else if (parse_expression(tokens_, {span.begin, symbol})) {
      assignment(span, symbol);
    } else {
      for (const Span variable : tokens_.split(span))
        add(Site::Kind::value, {tokens_.find(variable, {"="}) + 1, variable.end});
    }
    return true;
  }

  void assignment(Span span, std::size_t symbol) {
    const bool has_delay = tokens_[symbol + 1].is("#");
    add(Site::Kind::value, {has_delay ? tokens_.after(symbol + 2) : symbol + 1, span.end});
    if (is_in_function_) return;
    logic_.sites.push_back({.kind = Site::Kind::assignment,
                            .expression = {.span = {span.begin, span.end + 1}},
                            .scope = scope_,
                            .condition = condition_});
  }

  // ---- Verilator must be able to evaluate a function that gives a parameter or a width.

  void mark_run_time(Span span) {
    for (std::size_t at = span.begin; at < std::min(span.end, tokens_.size()); ++at)
      is_run_time_[at] = true;
  }

  void mark_calls(const Expression& expression) {
    if (expression.kind == Expression::Kind::call) is_run_time_[expression.symbol] = true;
    for (const Expression& operand : expression.operands) mark_calls(operand);
  }

  void leave_out_constant_functions() {
    for (const Function& function : functions_) is_run_time_[function.name] = true;
    std::set<std::string_view> constant;
    for (std::size_t at = 0; at < tokens_.size(); ++at) {
      if (!is_run_time_[at] && tokens_[at + 1].is("(")) constant.insert(tokens_[at].text);
    }
    const auto is_constant = [&](const Function& function) {
      return constant.contains(tokens_[function.name].text);
    };
    for (;;) {
      const auto found = std::ranges::find_if(functions_, is_constant);
      if (found == functions_.end()) return;
      const Span body = found->body;
      functions_.erase(found);
      for (std::size_t at = body.begin; at < body.end; ++at) constant.insert(tokens_[at].text);
      std::erase_if(logic_.sites, [&](const Site& site) {
        return site.expression.span.begin >= body.begin && site.expression.span.begin < body.end;
      });
    }
  }

  const Tokens& tokens_;
  std::size_t at_ = 0;
  std::size_t scope_ = 0;
  Span condition_;
  bool is_in_function_ = false;
  std::vector<Function> functions_;
  std::vector<bool> is_run_time_;  // for each token that may be a function's name
  Logic logic_;
};

}  // namespace

Logic find_logic(const Tokens& tokens) { return Reader(tokens).read(); }

}  // namespace presil::mutate
