// Decodes the program's instructions with Zydis, and keeps the results.
#pragma once

#include "sim/client/x86_64/copies.h"
#include "sim/client/x86_64/instruction.h"
#include "util/native/page_allocator.h"

namespace presil::x86 {

class Decoder {
 public:
  // Valid until the next call.
  const Instruction& decode(std::uintptr_t pc);

  [[nodiscard]] std::byte* scratch() const { return copies_.scratch(); }

 private:
  PageMap<std::uintptr_t, Instruction> cache_;
  Copies copies_;
  std::size_t slots_used_ = 0;
};

}  // namespace presil::x86
