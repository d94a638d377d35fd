// Finds an argument of an `active_` function outside the domain on which a chip approximates it.
// presil is exact there, and the chip is not. docs/builtins.md gives the basis of each domain.
#pragma once

#include <optional>
#include <unordered_map>

#include "models/mlu/core/machine.h"
#include "models/mlu/vector/vector_unit.h"
#include "sim/mlu/checks/shadow.h"
#include "sim/mlu/checks/sites.h"

namespace presil::mlu {

class Domains {
 public:
  // `unwritten` is that check's shadow: padding that nothing has written may hold any value.
  Domains(const Sink& sink, Generation generation, const Shadow& unwritten)
      : sink_(sink), generation_(generation), unwritten_(unwritten) {}

  void operation(const Core& core, const Operation& operation) {
    if (is_nonlinear(operation.builtin.op)) check(core, operation);
  }

  struct Range {
    float low;
    float high;
  };

 private:
  struct Domain {
    Range range;
    Loop find_least;
    Loop find_greatest;
  };

  const std::optional<Domain>& domain_of(const Builtin& builtin);
  void check(const Core& core, const Operation& operation);

  const Sink& sink_;
  Generation generation_;
  const Shadow& unwritten_;
  std::unordered_map<const Builtin*, std::optional<Domain>> domains_;
};

}  // namespace presil::mlu
