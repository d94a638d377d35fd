#include "sim/mlu/runtime/queues/allocator_calls.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "util/native/stack_walk.h"

namespace presil::mlu {
namespace {

// Data cannot be executed, so a return to it faults.
char trap = 0;
[[gnu::tls_model("initial-exec")]] thread_local std::uintptr_t true_return_address = 0;

bool is_allocator(const StackFrame& frame) {
  const auto entries = std::to_array(
      {reinterpret_cast<void*>(&free), reinterpret_cast<void*>(&malloc),
       reinterpret_cast<void*>(&calloc), reinterpret_cast<void*>(&realloc),
       reinterpret_cast<void*>(&posix_memalign), reinterpret_cast<void*>(&aligned_alloc)});
  void* const function =
      _Unwind_FindEnclosingFunction(reinterpret_cast<void*>(frame.instruction() + 1));
  return std::ranges::count(entries, function) != 0;
}

// Where the outermost call of the allocator has its return address, or null.
std::uintptr_t* find_return_slot() {
  const std::uintptr_t* slot = nullptr;
  bool has_called_allocator = false;
  walk_stack([&](const StackFrame& frame) {
    if (has_called_allocator) slot = frame.return_slot;
    has_called_allocator = is_allocator(frame);
    return true;
  });
  return const_cast<std::uintptr_t*>(slot);
}

}  // namespace

bool is_inside_allocator() { return true_return_address != 0 || find_return_slot() != nullptr; }

void trap_return_from_allocator() {
  if (true_return_address != 0) return;
  true_return_address = std::exchange(*find_return_slot(), reinterpret_cast<std::uintptr_t>(&trap));
}

bool resume_after_allocator(ucontext_t& context) {
  greg_t& instruction = context.uc_mcontext.gregs[REG_RIP];
  if (instruction != reinterpret_cast<greg_t>(&trap)) return false;
  instruction = static_cast<greg_t>(std::exchange(true_return_address, 0));
  return true;
}

}  // namespace presil::mlu
