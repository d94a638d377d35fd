#include "sim/client/actions.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "sim/client/connection.h"
#include "sim/client/entry.h"
#include "sim/client/environment.h"
#include "sim/client/x86_64/system_call.h"

namespace presil::client {

// Every address that the board has mapped lies within these.
struct Bounds {
  std::atomic<std::uintptr_t> low = 0;
  std::atomic<std::uintptr_t> high = 0;
};

}  // namespace presil::client

// sim/cli/in_gdb.py reads it.
extern "C" {
[[gnu::visibility("default")]] constinit presil::client::Bounds presil_trap_bounds;
}

namespace presil::client {
namespace {

using Kind = link::Action::Kind;

constinit Bounds& bounds = presil_trap_bounds;
constinit link::Arena arena;
constinit std::uintptr_t arena_begin = 0;
constinit std::array<Window, 64> windows{};
constinit std::size_t window_count = 0;

void require(long result, const char* what) {
  if (result < 0) give_up(what, std::strerror(static_cast<int>(-result)));
}

// Wherever the kernel likes, with no access.
long map_whole_arena() {
  long address = 0;
  if (arena.segment >= 0) {
    address = kernel(SYS_shmat, arena.segment, nullptr, 0);
    if (address >= 0) kernel(SYS_mprotect, address, arena.bytes, PROT_NONE);
  } else {
    const long fd = kernel(SYS_openat, AT_FDCWD, arena.path.data(), O_RDWR | O_CLOEXEC);
    if (fd < 0) return fd;
    address = kernel(SYS_mmap, nullptr, arena.bytes, PROT_NONE, MAP_SHARED | MAP_NORESERVE, fd, 0);
    kernel(SYS_close, fd);
  }
  // A core dump would fill every page of it.
  if (address >= 0) kernel(SYS_madvise, address, arena.bytes, MADV_DONTDUMP);
  return address;
}

long move_arena_to(std::uintptr_t place, long from) {
  if (from < 0) return from;
  return kernel(SYS_mremap, from, arena.bytes, arena.bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place);
}

// The kernel does not join the pieces of a System V mapping again, so that is made anew.
long close_arena() {
  if (arena.segment >= 0) return move_arena_to(arena_begin, map_whole_arena());
  return kernel(SYS_mprotect, arena_begin, arena.bytes, PROT_NONE);
}

void cover(std::uintptr_t address, std::size_t length) {
  if (bounds.high == 0 || address < bounds.low) bounds.low = address;
  if (address + length > bounds.high) bounds.high = address + length;
}

void remove_windows(std::uintptr_t begin, std::uintptr_t end) {
  const auto overlaps = [&](const Window& it) { return it.begin < end && begin < it.end; };
  const std::span used = std::span(windows).first(window_count);
  window_count -= std::ranges::remove_if(used, overlaps).size();
}

// The page of the stack that a call came from is sure to be there, and holds most arguments.
bool is_near_the_call(std::uintptr_t address, std::size_t bytes) {
  const std::uintptr_t slot = current_entry()->return_slot;
  const std::uintptr_t page_end = (slot / link::page_bytes + 1) * link::page_bytes;
  return address >= slot && address < page_end && bytes <= page_end - address;
}

bool transfer(long call, std::uintptr_t address, std::span<const std::byte> bytes) {
  const iovec ours{const_cast<std::byte*>(bytes.data()), bytes.size()};
  const iovec theirs{reinterpret_cast<void*>(address), bytes.size()};
  return kernel(call, calling_thread_id(), &ours, 1, &theirs, 1, 0) == std::ssize(bytes);
}

}  // namespace

bool may_own(const void* address, std::size_t length) {
  const auto begin = reinterpret_cast<std::uintptr_t>(address);
  const std::uintptr_t low = bounds.low.load(std::memory_order_relaxed);
  if (begin >= bounds.high.load(std::memory_order_relaxed)) return false;
  return (begin >= low || length > low - begin) && current_entry() == nullptr;
}

bool is_within_bounds(std::uintptr_t address) {
  return address >= bounds.low && address < bounds.high;
}

bool is_in_arena(std::uintptr_t address, std::size_t length) {
  const std::uintptr_t end = arena_begin + arena.bytes;
  return address >= arena_begin && address < end && length <= end - address;
}

void withdraw_traps() { bounds.high = 0; }

void change_protection(const link::Action& action) {
  const long result = action.kind == Kind::close_arena
                          ? close_arena()
                          : kernel(SYS_mprotect, action.address, action.length, action.value);
  require(result, "cannot protect a device buffer's pages (see vm.max_map_count)");
}

std::optional<std::uintptr_t> map_arena(const link::Arena& described) {
  if (arena_begin != 0) return std::nullopt;
  constexpr const char* failure =
      "cannot map the board's memory (raise `ulimit -v`, or give the board less memory)";
  arena = described;
  const long space = kernel(SYS_mmap, nullptr, arena.bytes + link::huge_page_bytes, PROT_NONE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(space, failure);
  const std::uintptr_t place = (space / link::huge_page_bytes + 1) * link::huge_page_bytes;
  const long mapped = map_whole_arena();
  if (mapped == -EACCES || mapped == -ENOENT) {
    give_up("cannot map the board's memory", "this process has changed its user or its /proc");
  }
  require(move_arena_to(place, mapped), failure);
  arena_begin = place;
  cover(arena_begin, arena.bytes);
  return arena_begin;
}

std::optional<std::uint64_t> carry_out(std::span<const link::Action> actions) {
  std::optional<std::uint64_t> bad_pointer;
  for (const link::Action& action : actions) {
    const std::uintptr_t end = action.address + action.length;
    switch (action.kind) {
      case Kind::protect:
      case Kind::close_arena:
        change_protection(action);
        break;
      case Kind::populate:
        kernel(SYS_madvise, action.address, action.length, MADV_POPULATE_READ);
        break;
      case Kind::alias:
        require(kernel(SYS_mremap, action.value, 0, action.length, MREMAP_MAYMOVE | MREMAP_FIXED,
                       action.address),
                "cannot map the device at the address that the program chose");
        cover(action.address, action.length);
        break;
      case Kind::release:
        kernel(SYS_munmap, action.address, action.length);
        break;
      case Kind::add_window:
        if (window_count == windows.size()) break;
        windows[window_count++] = {action.address, end, (action.value & PROT_WRITE) != 0};
        break;
      case Kind::remove_window:
        remove_windows(action.address, end);
        break;
      case Kind::copy_out:
        if (!copy_to_program(action.address, {answer_payload() + action.value, action.length})) {
          bad_pointer = action.address;
        }
        break;
    }
  }
  return bad_pointer;
}

const Window* window_at(std::uintptr_t address) {
  for (const Window& window : std::span(windows).first(window_count)) {
    if (address >= window.begin && address < window.end) return &window;
  }
  return nullptr;
}

bool copy_from_program(std::uintptr_t address, std::span<std::byte> bytes) {
  if (!is_near_the_call(address, bytes.size()))
    return transfer(SYS_process_vm_readv, address, bytes);
  std::memcpy(bytes.data(), reinterpret_cast<const void*>(address), bytes.size());
  return true;
}

bool copy_to_program(std::uintptr_t address, std::span<const std::byte> bytes) {
  if (!is_near_the_call(address, bytes.size())) {
    return transfer(SYS_process_vm_writev, address, bytes);
  }
  std::memcpy(reinterpret_cast<void*>(address), bytes.data(), bytes.size());
  return true;
}

}  // namespace presil::client
