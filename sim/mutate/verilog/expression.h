// An expression as a tree. It has only the operands that may vary while the design runs, so the
// bounds of a part select, a replication's count and the like are left out.
#pragma once

#include <optional>
#include <vector>

#include "sim/mutate/verilog/tokens.h"

namespace presil::mutate {

struct Expression {
  enum class Kind {
    number,
    unary,
    binary,
    conditional,
    parentheses,
    concatenation,
    select,  // its operands are the indices
    call,    // or a cast, or an assignment pattern
    other,
  };

  Kind kind = Kind::other;
  Span span;
  std::size_t symbol = 0;  // the token of its operator, or of the function's name
  std::vector<Expression> operands;
};

// Nothing, unless the whole span is one expression of a form that we know.
std::optional<Expression> parse_expression(const Tokens& tokens, Span span);

// Higher for a binary operator that binds tighter, and 0 for any other token.
int precedence_of(std::string_view symbol);

}  // namespace presil::mutate
