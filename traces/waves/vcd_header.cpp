#include "traces/waves/vcd_header.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "traces/waves/reader.h"

namespace presil::waves {
namespace {

template <typename Number>
std::optional<Number> number_in(std::string_view text) {
  Number number{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && stop == text.end() ? std::optional(number) : std::nullopt;
}

// Of "7:0" or "3".
std::optional<Range> range_in(std::string_view text) {
  const std::size_t colon = text.find(':');
  const auto left = number_in<std::int32_t>(text.substr(0, colon));
  const auto right =
      colon == std::string_view::npos ? left : number_in<std::int32_t>(text.substr(colon + 1));
  return left && right ? std::optional(Range{*left, *right}) : std::nullopt;
}

Type type_of(std::string_view word) {
  if (word.starts_with("real") || word == "shortreal") return Type::real;
  return word == "string" ? Type::text : word == "event" ? Type::event : Type::bits;
}

class Declarations {
 public:
  Declarations(Tokens& tokens, Codes& codes) : tokens_(tokens), codes_(codes) {
    header_.tick_fs = 1'000'000;  // what GTKWave takes when a file does not say
  }

  Header read() {
    for (bool first = true;; first = false) {
      const std::string_view keyword = word();
      if (keyword == "$var") {
        variable();
      } else if (keyword == "$scope") {
        enter();
      } else if (keyword == "$upscope") {
        if (open_.size() > 1) open_.pop_back();
        skip_section(tokens_);
      } else if (keyword == "$timescale") {
        time_scale();
      } else if (keyword == "$timezero") {
        const auto zero = number_in<std::int64_t>(rest());
        if (!zero) tokens_.fail("$timezero needs a whole number");
        header_.time_zero = *zero;
      } else if (keyword == "$enddefinitions") {
        skip_section(tokens_);
        return std::move(header_);
      } else if (keyword == "$dumpvars") {
        return std::move(header_);  // Migen writes no $enddefinitions
      } else if (keyword[0] == '$') {
        if (keyword != "$end") skip_section(tokens_);
      } else {
        tokens_.fail(fmt::format("{} stands where a keyword such as $var should{}",
                                 Tokens::quoted(keyword),
                                 first ? ", so this is neither VCD nor FST" : ""));
      }
    }
  }

 private:
  std::string_view word() {
    const std::string_view token = tokens_.next();
    if (token.empty()) tokens_.cut_short("before $enddefinitions");
    return token;
  }

  // The words before $end, joined. Each loses the backslash that escapes it.
  std::string rest() {
    std::string text;
    for (std::string_view token; (token = word()) != "$end";) {
      if (token == "$var" || token == "$scope") tokens_.fail("the section before this has no $end");
      if (token.starts_with('\\')) token.remove_prefix(1);
      text += token;
      if (text.size() > Limits::path_bytes) too_long();
    }
    return text;
  }

  [[noreturn]] void too_long() {
    tokens_.fail(fmt::format("a name with its scopes is longer than {} bytes", Limits::path_bytes));
  }

  void time_scale() {
    const std::string text = rest();
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::string_view count = std::string_view(text).substr(0, digits);
    double tick = std::strtod(std::string(count).c_str(), nullptr);
    for (const std::string_view unit : {"fs", "ps", "ns", "us", "ms", "s"}) {
      if (text.substr(digits) == unit && tick >= 1 && tick <= 1e17) {
        header_.tick_fs = std::llround(tick);
        return;
      }
      tick *= 1000;
    }
    tokens_.fail(fmt::format("the time scale {} is not from 1 fs to 100 s", Tokens::quoted(text)));
  }

  void enter() {
    const std::string name = word() == "$end" ? "" : rest();
    if (header_.scopes.size() + open_.size() > Limits::variables) {
      tokens_.fail(fmt::format("there are more than {} scopes", Limits::variables));
    }
    Open scope = open_.back();
    if (!name.empty()) {
      header_.scopes.push_back({name, scope.index});
      scope = {static_cast<std::uint32_t>(header_.scopes.size() - 1),
               scope.path_bytes + name.size() + 1};
    }
    if (scope.path_bytes > Limits::path_bytes) too_long();
    open_.push_back(scope);
  }

  void variable() {
    Shape shape{type_of(word())};
    const std::string_view size = word();
    // Extended VCD gives a port's range where its size should be.
    if (size.starts_with('[')) tokens_.fail("extended VCD, from $dumpports, is not supported");
    const auto bits = number_in<std::uint64_t>(size);
    if (!bits) tokens_.fail(fmt::format("{} is not the size of a variable", Tokens::quoted(size)));
    if (shape.type == Type::bits && *bits > Limits::signal_bits) {
      tokens_.fail(fmt::format("a variable has more than {} bits", Limits::signal_bits));
    }
    shape.bits = shape.type == Type::bits ? *bits : shape.type == Type::event ? 1 : 0;
    Variable variable{.scope = open_.back().index, .signal = signal_for(word(), shape)};
    variable.name = rest();
    if (variable.name.empty()) tokens_.fail("a variable has no name");
    if (open_.back().path_bytes + variable.name.size() > Limits::path_bytes) too_long();
    if (header_.variables.size() == Limits::variables) {
      tokens_.fail(fmt::format("there are more than {} variables", Limits::variables));
    }
    take_range(variable);
    header_.variables.push_back(std::move(variable));
  }

  Signal signal_for(std::string_view code, Shape shape) {
    if (const Signal known = codes_.find(code); known != Codes::none) {
      if (header_.shapes[known] == shape) return known;
      tokens_.fail(fmt::format("the code {} is given to variables of different sizes",
                               Tokens::quoted(code)));
    }
    total_bits_ += shape.bits;
    if (total_bits_ > Limits::total_bits) {
      tokens_.fail(fmt::format("the signals have more than {} bits in all", Limits::total_bits));
    }
    codes_.add(code, header_.shapes.size());
    header_.shapes.push_back(shape);
    return header_.shapes.size() - 1;
  }

  // One index after the name of a wider variable is that of an array's element, and stays.
  void take_range(Variable& variable) const {
    const std::size_t open = variable.name.rfind('[');
    if (open == 0 || open == std::string::npos || !variable.name.ends_with(']')) return;
    const std::string_view inside =
        std::string_view(variable.name).substr(open + 1, variable.name.size() - open - 2);
    const auto range = range_in(inside);
    const std::uint32_t bits = header_.shapes[variable.signal].bits;
    if (!range || (bits != 1 && inside.find(':') == std::string_view::npos)) return;
    if (std::abs(std::int64_t{range->left} - range->right) + 1 == bits) variable.range = range;
    variable.name.erase(open);
  }

  struct Open {
    std::uint32_t index = 0;
    std::size_t path_bytes = 0;
  };

  Tokens& tokens_;
  Codes& codes_;
  Header header_;
  std::vector<Open> open_{{}};
  std::uint64_t total_bits_ = 0;
};

}  // namespace

void Codes::add(std::string_view code, Signal signal) {
  const std::size_t index = index_of(code);
  if (index == none) {
    by_name_.emplace(code, signal);
    return;
  }
  if (index >= by_index_.size()) by_index_.resize(index + 1, none);
  by_index_[index] = signal;
}

Header read_vcd_header(Tokens& tokens, Codes& codes) { return Declarations(tokens, codes).read(); }

void skip_section(Tokens& tokens) {
  for (std::string_view token; (token = tokens.next()) != "$end";) {
    if (token.empty()) tokens.cut_short("inside a section that has no $end");
  }
}

}  // namespace presil::waves
