// Findings that the user accepts: lines of KIND:FUNCTION or KIND:FILE:LINE, where * and ? are
// wildcards.
#pragma once

#include <string>
#include <vector>

#include "sim/session/located.h"

namespace presil {

class Suppressions {
 public:
  // Throws Error, naming the line.
  void add_file(const std::string& path);

  // Is the kind named, with the function or the source of any frame of the finding's own stack?
  [[nodiscard]] bool match(const LocatedFinding& finding);

  // A note for each line of that kind which has matched nothing.
  [[nodiscard]] std::string unused(Kind kind) const;

 private:
  struct Rule {
    std::string kind;
    std::string function;
    std::string place;  // "known.supp:3"
    bool used = false;
  };
  std::vector<Rule> rules_;
};

}  // namespace presil
