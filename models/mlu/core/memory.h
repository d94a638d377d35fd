// All of a chip's memories, as objects in one reserved range of the host's address space.
//
// Each object has a slot of its own with unused space on both sides, so an address tells which
// object it belongs to or has strayed from, and a small overrun harms nothing. Only pages that are
// touched take host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

#include "models/base/finding.h"
#include "models/mlu/isa/kernel_abi.h"

namespace presil::mlu {

// Zero-filled address space that takes memory only where it is touched. Throws Error.
std::byte* reserve(std::uint64_t bytes);

struct Object {
  std::byte* begin = nullptr;
  std::uint64_t bytes = 0;
  Space space = Space::gdram;
  const Variable* variable = nullptr;  // if it is a copy of one
  bool live = false;
  bool absent = false;     // stands in for the NRAM or WRAM that a memory core lacks
  bool from_host = false;  // by cnrtMalloc
  bool used = false;       // a task has had it, so on-chip memory is no longer blank
  bool hidden = false;     // any access to it is a signal
  Stack allocated{};
  Stack freed{};

  [[nodiscard]] bool holds(std::uintptr_t address, std::uint64_t count) const {
    const std::uint64_t offset = address - reinterpret_cast<std::uintptr_t>(begin);
    return live && offset <= bytes && count <= bytes - offset;
  }
};

class Memory {
 public:
  static constexpr std::uint64_t arena_bytes = std::uint64_t{1} << 44;

  // Throws Error if the host refuses the address space.
  Memory();
  ~Memory();
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;

  // Zero-filled. Null once the address space is used up.
  Object* allocate(Space space, std::uint64_t bytes, bool absent = false);
  void release(Object& object);

  // Keeps host code out of an object, but for the time from reveal() to the next hide_revealed().
  void hide(Object& object);
  void reveal(Object& object) {
    if (object.hidden) [[unlikely]]
      unprotect(object);
  }
  void hide_revealed();

  [[nodiscard]] std::uintptr_t begin() const { return reinterpret_cast<std::uintptr_t>(arena_); }
  [[nodiscard]] bool contains(std::uintptr_t address) const {
    return address >= begin() && address < begin() + arena_bytes;
  }
  [[nodiscard]] const std::deque<Object>& objects() const { return objects_; }

  // The object, live or freed, whose slot has this address.
  [[nodiscard]] Object* find(std::uintptr_t address) const {
    const std::uintptr_t offset = address - reinterpret_cast<std::uintptr_t>(arena_);
    const Half& half = halves_[offset >= half_bytes ? 1 : 0];
    const std::uintptr_t unit = (offset - (offset >= half_bytes ? half_bytes : 0)) / unit_bytes;
    return unit < half.owners.size() ? half.owners[unit] : nullptr;
  }

  // Whether the range stays in one slot, where touching it harms no other object.
  [[nodiscard]] bool harmless(std::uintptr_t address, std::uint64_t bytes) const;

  // Tells compiled code where DRAM is.
  void describe(CoreState& state) const;

 private:
  static constexpr std::uint64_t unit_bytes = 8 << 20;
  static constexpr std::uint64_t half_bytes = arena_bytes / 2;

  // DRAM is in the first half of the arena and on-chip memory in the second.
  struct Half {
    std::vector<Object*> owners;                          // of each unit
    std::map<std::uint64_t, std::deque<Object*>> unused;  // by slot size, oldest first
  };

  void unprotect(Object& object);

  std::byte* mapping_;
  std::byte* arena_;
  std::array<Half, 2> halves_;
  std::deque<Object> objects_;
  std::vector<Object*> revealed_;
};

}  // namespace presil::mlu
