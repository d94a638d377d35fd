#include "sim/board/device/unwinder.h"

#include <dlfcn.h>
#include <unwind.h>

#include <algorithm>

namespace presil::fpga {
namespace {

constexpr std::size_t max_frames = 32;
constexpr std::size_t max_trails = 1024;
constexpr std::ptrdiff_t max_alike = 32;  // with one instruction and stack pointer

struct Walk {
  std::uintptr_t trap_pc;
  std::uintptr_t stack_pointer;
  dl_find_object interposer;
  bool passed_interposer = false;
  bool in_program = false;  // on its stack, and past the trap
  bool repeatable = true;
  Unwinder::Trail trail;
};

// The frames run: simulator, interposer, a signal frame if this is a trap, the program.
_Unwind_Reason_Code visit(_Unwind_Context* context, void* state) {
  Walk& walk = *static_cast<Walk*>(state);
  Stack& stack = walk.trail.stack;
  int interrupted = 0;
  const std::uintptr_t ip = _Unwind_GetIPInfo(context, &interrupted);
  const auto* address = reinterpret_cast<const char*>(ip);
  if (ip == 0) return _URC_END_OF_STACK;

  const std::uintptr_t place = _Unwind_GetCFA(context) - sizeof ip;
  walk.in_program |= walk.trap_pc == 0 ? place == walk.stack_pointer : !stack.empty();
  if (walk.in_program) {
    const auto* word = reinterpret_cast<const std::uintptr_t*>(place);
    walk.repeatable = walk.repeatable && interrupted == 0 && *word == ip;
    walk.trail.returns.emplace_back(word, ip);
  }

  if (address >= walk.interposer.dlfo_map_start && address < walk.interposer.dlfo_map_end) {
    walk.passed_interposer = true;
  } else if (walk.passed_interposer && (walk.trap_pc == 0 || interrupted != 0 || !stack.empty())) {
    stack.push_back(interrupted != 0 ? ip : ip - 1);
  }
  return stack.size() < max_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

const Stack& Unwinder::unwind(std::uintptr_t pc, std::uintptr_t stack_pointer) {
  // From the innermost frame out: each return that holds shows that the next frame is there.
  const auto holds = [](const auto& it) { return *it.first == it.second; };
  const auto [first, last] = trails_.equal_range({pc, stack_pointer});
  for (auto known = first; known != last; ++known) {
    if (std::ranges::all_of(known->second.returns, holds)) return known->second.stack;
  }
  Walk walk{pc, stack_pointer};
  _dl_find_object(const_cast<void*>(interposer_), &walk.interposer);
  _Unwind_Backtrace(visit, &walk);
  if (walk.trail.stack.empty() && pc != 0) walk.trail.stack.push_back(pc);
  if (!walk.in_program || !walk.repeatable) return once_ = std::move(walk.trail.stack);
  if (std::distance(first, last) == max_alike) trails_.erase(first);
  if (trails_.size() == max_trails) trails_.clear();
  return trails_.emplace(std::pair(pc, stack_pointer), std::move(walk.trail))->second.stack;
}

}  // namespace presil::fpga
