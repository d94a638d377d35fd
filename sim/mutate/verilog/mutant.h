// One small bug that can be planted in a design.
#pragma once

#include <string>

namespace presil::mutate {

// As the user sees it.
struct Mutant {
  // Ten hexadecimal digits. They follow from the names of the file and the module, and from the
  // line's text before and after, so they outlast edits elsewhere.
  std::string id;
  std::string file;  // absolute
  std::size_t line = 0;
  std::string kind;               // "dropped term"
  std::string original, changed;  // whole lines, with their macros expanded
  std::string before, after;      // only the part that changes
};

// With its place in one design's flattened text.
struct Edit {
  Mutant mutant;
  std::string module;  // empty in a package
  std::size_t begin = 0, end = 0;
  std::size_t last_line = 0;
  std::string replacement;  // an expression; or empty, which drops a statement
};

}  // namespace presil::mutate
