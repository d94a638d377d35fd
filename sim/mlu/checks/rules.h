// What one builtin's arguments must satisfy, whatever came before: each operand's memory,
// alignment, counts and overlap. docs/kernel-findings.md gives the basis of each rule.
#pragma once

#include "models/mlu/core/machine.h"
#include "sim/mlu/checks/sites.h"

namespace presil::mlu {

class Rules {
 public:
  Rules(const Sink& sink, const Chip& chip)
      : sink_(sink), mlu200_(chip.generation() == Generation::mlu200) {}

  // Once for each access that has bytes and is not of a constant.
  void operand(const Core& core, const Builtin& builtin, const Access& access,
               const Object& object) const {
    if (object.space != access.space) [[unlikely]]
      other_space(core, builtin, access, object);
    if (access.element == 0 || object.space == Space::stack) return;
    const std::int64_t alignment = mlu200_ && access.space == Space::nram && access.in_lines
                                       ? mlu200_alignment
                                       : access.element;
    if ((access.region.begin & (alignment - 1)) != 0) [[unlikely]]
      misaligned(core, builtin, access, object, alignment);
  }
  void operation(const Core& core, const Operation& operation) const;
  void empty(const Core& core, const Builtin& builtin, const char* argument) const;

 private:
  static constexpr std::int64_t mlu200_alignment = 64;

  void other_space(const Core& core, const Builtin& builtin, const Access& access,
                   const Object& object) const;
  void misaligned(const Core& core, const Builtin& builtin, const Access& access,
                  const Object& object, std::int64_t alignment) const;
  void mlu200_lengths(const Core& core, const Operation& operation) const;
  void counts(const Core& core, const Operation& operation) const;
  void overlap(const Core& core, const Operation& operation, const Access& source,
               const Access& target) const;

  const Sink& sink_;
  bool mlu200_;
};

}  // namespace presil::mlu
