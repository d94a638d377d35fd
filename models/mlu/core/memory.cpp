#include "models/mlu/core/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <boost/align/align_down.hpp>
#include <cerrno>
#include <cstring>

#include "util/os/error.h"

namespace presil::mlu {
namespace {

constexpr std::uint64_t margin_bytes = 2 << 20;  // at each end of a slot; a huge page

// A freed slot is not used again until this many more of its size have been freed.
constexpr std::size_t quarantine = 64;

std::uint64_t slot_bytes(std::uint64_t bytes) {
  return std::bit_ceil(bytes + 2 * margin_bytes + 1);
}

bool is_dram(Space space) { return space == Space::gdram || space == Space::ldram; }

}  // namespace

std::byte* reserve(std::uint64_t bytes) {
  void* const memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) {
    throw Error(
        "cannot reserve the 16 TiB of address space for the MLU's memories: {}; this needs `ulimit "
        "-v unlimited` and vm.overcommit_memory 0 or 1",
        std::strerror(errno));
  }
  madvise(memory, bytes, MADV_DONTDUMP);
  madvise(memory, bytes, MADV_NOHUGEPAGE);
  return static_cast<std::byte*>(memory);
}

Memory::Memory() : mapping_(reserve(arena_bytes + margin_bytes)) {
  arena_ = mapping_ + (-reinterpret_cast<std::uintptr_t>(mapping_) & (margin_bytes - 1));
}

Memory::~Memory() { munmap(mapping_, arena_bytes + margin_bytes); }

Object* Memory::allocate(Space space, std::uint64_t bytes, bool absent) {
  if (bytes > half_bytes) return nullptr;
  Half& half = halves_[is_dram(space) ? 0 : 1];
  const std::uint64_t slot = slot_bytes(bytes);
  const std::uint64_t used = half.owners.size() * unit_bytes;
  std::deque<Object*>& unused = half.unused[slot];
  const bool fits = used + slot <= half_bytes;

  Object* object = nullptr;
  if (unused.size() > (fits ? quarantine : 0)) {
    object = unused.front();
    unused.pop_front();
    reveal(*object);
    std::erase(revealed_, object);
  } else if (fits) {
    object = &objects_.emplace_back();
    object->begin = arena_ + (is_dram(space) ? 0 : half_bytes) + used + margin_bytes;
    half.owners.insert(half.owners.end(), slot / unit_bytes, object);
  } else {
    return nullptr;
  }
  *object = {
      .begin = object->begin, .bytes = bytes, .space = space, .live = true, .absent = absent};
  if (space == Space::gdram && bytes >= margin_bytes) {
    madvise(object->begin, boost::alignment::align_down(bytes, margin_bytes), MADV_HUGEPAGE);
  }
  return object;
}

void Memory::release(Object& object) {
  const std::uint64_t slot = slot_bytes(object.bytes);
  madvise(object.begin - margin_bytes, slot, MADV_DONTNEED);
  if (object.bytes >= margin_bytes) madvise(object.begin, object.bytes, MADV_NOHUGEPAGE);
  object.live = false;
  object.variable = nullptr;
  halves_[is_dram(object.space) ? 0 : 1].unused[slot].push_back(&object);
}

bool Memory::harmless(std::uintptr_t address, std::uint64_t bytes) const {
  const Object* const object = find(address);
  return object != nullptr && object->space != Space::stack && find(address + bytes) == object;
}

// The whole slot, so that the host's kernel merges hidden neighbours into one mapping.
void Memory::hide(Object& object) {
  object.hidden = true;
  mprotect(object.begin - margin_bytes, slot_bytes(object.bytes), PROT_NONE);
}

void Memory::unprotect(Object& object) {
  if (mprotect(object.begin - margin_bytes, slot_bytes(object.bytes), PROT_READ | PROT_WRITE) !=
      0) {
    // The process has all the mappings that it may. With nothing hidden, they are few again.
    mprotect(arena_, half_bytes, PROT_READ | PROT_WRITE);
  }
  object.hidden = false;
  revealed_.push_back(&object);
}

void Memory::hide_revealed() {
  for (Object* object : revealed_) hide(*object);
  revealed_.clear();
}

void Memory::describe(CoreState& state) const {
  state.dram_begin = reinterpret_cast<std::uintptr_t>(arena_);
  state.dram_bytes = half_bytes;
}

}  // namespace presil::mlu
