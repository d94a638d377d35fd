#include "sim/client/stack_cache.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <tuple>

#include "sim/board/link/messages.h"
#include "sim/client/signals.h"
#include "sim/client/x86_64/context.h"
#include "util/native/loaded_module.h"
#include "util/native/page_allocator.h"
#include "util/native/stack_walk.h"

namespace presil::client {
namespace {

constexpr std::size_t max_remembered = 4096;
constexpr std::size_t max_alike = 32;  // with one instruction and stack pointer
constexpr std::size_t max_own_frames = 8;

struct Return {
  const std::uintptr_t* slot;
  std::uintptr_t address;

  // The slot lies between frames, where a sanitizer may have poisoned it.
  [[clang::no_sanitize("address")]] [[nodiscard]] bool holds() const { return *slot == address; }
};

struct Remembered {
  std::uint32_t number = 0;
  std::size_t return_count = 0;
  std::array<Return, max_stack_frames + max_own_frames> returns;

  // From the innermost frame out: each return that holds shows that the next frame is there.
  [[nodiscard]] bool holds() const {
    return std::ranges::all_of(std::span(returns).first(return_count), &Return::holds);
  }
};

// The instruction that trapped, or 0; the stack pointer; and which of the stacks with both.
using Key = std::tuple<std::uintptr_t, std::uintptr_t, std::size_t>;
using Table = PageMap<Key, Remembered>;

Table& table() {
  static constinit Table* made = nullptr;
  if (made == nullptr) made = new (allocate_pages(sizeof(Table))) Table();
  return *made;
}

class Description {
 public:
  void add(const LoadedModule& module, std::uintptr_t address) {
    const std::size_t path_bytes = std::strlen(module.path.data());
    const link::StackEntry entry{address - module.load_bias, path_bytes};
    if (size_ + sizeof entry + path_bytes > bytes_.size()) return;
    std::memcpy(&bytes_[size_], &entry, sizeof entry);
    std::memcpy(&bytes_[size_ + sizeof entry], module.path.data(), path_bytes);
    size_ += sizeof entry + path_bytes;
    ++frames;
  }
  [[nodiscard]] std::span<const std::byte> bytes() const { return std::span(bytes_).first(size_); }

  std::size_t frames = 0;

 private:
  std::array<std::byte, 48 << 10> bytes_;
  std::size_t size_ = 0;
};

// The frames run: the client, a signal frame if this is a trap, the program. Returns whether the
// same returns will mean the same stack.
bool unwind(const Entry& entry, Description& description, Remembered& remembered) {
  const bool is_call = entry.signal_context == nullptr;
  bool on_programs_stack = false;
  bool repeatable = true;
  walk_stack([&](const StackFrame& frame) {
    const bool is_first = !on_programs_stack;
    if (is_first) {
      on_programs_stack =
          is_call ? reinterpret_cast<std::uintptr_t>(frame.return_slot) == entry.return_slot
                  : frame.interrupted;
      if (!on_programs_stack) return true;
    }
    // The instruction that trapped is part of the key.
    if (is_call || !is_first) {
      const Return found{frame.return_slot, frame.resume_address};
      repeatable = repeatable && !frame.interrupted && found.holds() &&
                   remembered.return_count < remembered.returns.size();
      if (repeatable) remembered.returns[remembered.return_count++] = found;
    }
    if (const auto module = users_module_at(frame.instruction())) {
      description.add(*module, frame.instruction());
    }
    return description.frames < max_stack_frames;
  });
  return on_programs_stack && repeatable;
}

[[gnu::noinline]] std::uint32_t learn(const Entry& entry, Key key, DefineStack& define) {
  Description description;
  Remembered remembered;
  bool repeatable = false;
  auto work = [&] { repeatable = unwind(entry, description, remembered); };
  // After a fault, the frames up to there stand.
  if (!survives([](void* it) { (*static_cast<decltype(work)*>(it))(); }, &work)) repeatable = false;
  remembered.number = define(description.bytes());
  if (!repeatable) return remembered.number;
  if (table().size() == max_remembered) table().clear();
  table()[key] = remembered;
  return remembered.number;
}

}  // namespace

std::uint32_t number_of_stack(const Entry& entry, DefineStack& define) {
  const ucontext_t* context = entry.signal_context;
  const std::uintptr_t pc = context != nullptr ? x86::pc_of(*context) : 0;
  const std::uintptr_t top =
      context != nullptr ? x86::stack_pointer_of(*context) : entry.return_slot;
  for (std::size_t alike = 0; alike < max_alike; ++alike) {
    const auto found = table().find({pc, top, alike});
    if (found == table().end()) return learn(entry, {pc, top, alike}, define);
    if (found->second.holds()) return found->second.number;
  }
  static constinit std::size_t replaced = 0;
  return learn(entry, {pc, top, replaced++ % max_alike}, define);
}

}  // namespace presil::client
