// What a signal's context says about the instruction that it interrupted.
#pragma once

#include <ucontext.h>

#include <cstdint>

// The frame information lets unwinders and debuggers cross back to the caller's stack.
extern "C" void presil_call_on_stack(void (*function)(void*), void* argument, void* stack_top);

namespace presil::x86 {

inline std::uintptr_t pc_of(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RIP];
}

inline void set_pc(ucontext_t& context, std::uintptr_t pc) {
  context.uc_mcontext.gregs[REG_RIP] = static_cast<greg_t>(pc);
}

inline std::uintptr_t stack_pointer_of(const ucontext_t& context) {
  return context.uc_mcontext.gregs[REG_RSP];
}

inline bool is_write_fault(const ucontext_t& context) {
  constexpr greg_t write_bit = 1 << 1;
  return (context.uc_mcontext.gregs[REG_ERR] & write_bit) != 0;
}

inline bool is_fetch_fault(const ucontext_t& context) {
  constexpr greg_t fetch_bit = 1 << 4;
  return (context.uc_mcontext.gregs[REG_ERR] & fetch_bit) != 0;
}

}  // namespace presil::x86
