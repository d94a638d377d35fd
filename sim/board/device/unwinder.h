// The program's stack at a trap or a call. Unwinding costs as much as a trap, so each stack is
// remembered with the places of its return addresses, and holds while they are unchanged.
#pragma once

#include <map>
#include <vector>

#include "models/base/finding.h"

namespace presil::fpga {

class Unwinder {
 public:
  // `interposer` is any address in that library, whose frames are left out.
  explicit Unwinder(const void* interposer) : interposer_(interposer) {}

  // At a trap: the instruction, and the program's stack pointer. In a call: 0, and the place of a
  // return address in the interposer. Valid until the next call.
  const Stack& unwind(std::uintptr_t pc, std::uintptr_t stack_pointer);

  struct Trail {
    Stack stack;
    std::vector<std::pair<const std::uintptr_t*, std::uintptr_t>> returns;  // place and value
  };

 private:
  const void* interposer_;
  std::multimap<std::pair<std::uintptr_t, std::uintptr_t>, Trail> trails_;
  Stack once_;
};

}  // namespace presil::fpga
