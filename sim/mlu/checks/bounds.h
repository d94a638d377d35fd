// Finds accesses that are not inside a live object, by builtins and by plain loads and stores.
//
// An access that strays only into the unused space around its object is reported and goes ahead.
// Any other throws FinalFinding, since it could harm the host program.
#pragma once

#include "models/mlu/core/machine.h"
#include "sim/mlu/checks/sites.h"

namespace presil::mlu {

void report_stray(const Sink& sink, const Core& core, const Access& access, const Builtin* builtin);
// For an access outside the bytes of a local variable or a constant, which `variable` describes.
Finding overrun(const Access& access, const Builtin* builtin, const Region& bytes,
                std::string_view variable);

inline bool is_inside(const Object& object, const Region& region) {
  return object.holds(region.low(), region.high() - region.low());
}

// The object that has the access or that it strays from, now revealed; null for a constant.
[[gnu::always_inline]] inline Object* check_bounds(const Sink& sink, const Core& core,
                                                   const Access& access, const Builtin* builtin) {
  Memory& memory = core.machine().memory();
  const Region& region = access.region;
  Object* const object = memory.find(region.begin);
  const bool inside =
      object != nullptr
          ? is_inside(*object, region)
          : !access.write && core.machine().is_constant(region.low(), region.high() - region.low());
  if (!inside) [[unlikely]]
    report_stray(sink, core, access, builtin);
  if (object != nullptr) memory.reveal(*object);
  return object;
}

}  // namespace presil::mlu
