// Walks the calling thread's stack with the compiler's unwinder, through signal frames too.
#pragma once

#include <unwind.h>

#include <cstddef>
#include <cstdint>

namespace presil {

// The most calls that a finding's stack has.
inline constexpr std::size_t max_stack_frames = 32;

struct StackFrame {
  std::uintptr_t resume_address;  // where the frame goes on
  bool interrupted;               // by a signal at that address, and not in a call before it
  // Where the call left resume_address on the stack. It means nothing for an interrupted frame.
  const std::uintptr_t* return_slot;

  // An address inside the instruction that the frame is at.
  [[nodiscard]] std::uintptr_t instruction() const {
    return interrupted ? resume_address : resume_address - 1;
  }
};

// Calls visit(frame) from the innermost frame outwards, until that returns false.
template <typename Visit>
void walk_stack(Visit visit) {
  const auto step = [](_Unwind_Context* context, void* visitor) {
    int interrupted = 0;
    const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    if (address == 0) return _URC_END_OF_STACK;
    const auto* frame_end = reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context));
    const StackFrame frame{address, interrupted != 0, frame_end - 1};
    return (*static_cast<Visit*>(visitor))(frame) ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &visit);
}

}  // namespace presil
