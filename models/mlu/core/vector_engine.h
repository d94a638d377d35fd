// Something that may do the vector unit's work in the model's place, such as RTL.
#pragma once

#include <optional>

#include "models/mlu/core/machine.h"

namespace presil::mlu {

class VectorEngine {
 public:
  // Called on the core, once the arguments are known to be possible and have been announced. Does
  // the builtin and returns its cycles, or returns nothing to leave it to the model. May throw
  // FinalFinding.
  virtual std::optional<std::uint64_t> run(Core& core, const Machine::Bound& bound,
                                           const Arguments& call) = 0;

 protected:
  ~VectorEngine() = default;
};

}  // namespace presil::mlu
