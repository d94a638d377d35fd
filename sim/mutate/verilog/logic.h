// Finds the logic in a design: the conditions and assignments that are evaluated as it runs.
//
// Verilator has accepted the text, so this checks nothing, and steps over what it does not know.
// Declarations, parameters, loop headers, case labels, assertions, initial blocks and functions
// that parameters call are not logic.
#pragma once

#include <set>

#include "sim/mutate/verilog/expression.h"

namespace presil::mutate {

// A module, an interface or a package; or what lies outside all of them.
struct Scope {
  std::string_view name;
  bool is_module = false;                // or an interface
  std::set<std::string_view> constants;  // parameters and genvars
  std::set<std::string_view> arrays;     // the names that are declared with unpacked dimensions
};

struct Site {
  enum class Kind {
    condition,   // of an `if`
    value,       // that is assigned or returned
    connection,  // to a port of an instance
    net,         // the value of a continuous assignment
    assignment,  // a whole procedural one, outside a function
  };

  Kind kind = Kind::value;
  Expression expression;  // of an assignment, only the span
  std::size_t scope = 0;
  Span target;     // of a net
  Span condition;  // of an assignment: that of the `if` whose first branch holds it
};

struct Logic {
  std::vector<Scope> scopes{1};
  std::vector<Site> sites;
  std::set<std::string_view> imported_functions;  // through DPI
};

Logic find_logic(const Tokens& tokens);

}  // namespace presil::mutate
