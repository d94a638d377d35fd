// mmap on a node, and the calls that change such a mapping.
#include <sys/mman.h>
#include <sys/syscall.h>

#include "sim/client/actions.h"
#include "sim/client/connection.h"
#include "sim/client/entry.h"
#include "sim/client/environment.h"
#include "sim/client/hooks/calls.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/mailbox.h"
#include "sim/client/nodes.h"
#include "sim/client/redirect.h"

namespace presil::client {
namespace {

using link::Call;

std::uintptr_t number(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

bool is_owned(const void* address, std::size_t length) {
  const link::Request request{.call = Call::owns, .address = number(address), .length = length};
  return may_own(address, length) && inside([&] { return ask(request); }) != 0;
}

long ask_to_unmap(void* address, std::size_t length, link::Unmapping how) {
  const link::Request request{.call = Call::unmap,
                              .mode = static_cast<std::uint32_t>(how),
                              .address = number(address),
                              .length = length};
  return inside([&] { return ask(request); });
}

// The kernel says whether the program may have that place, which then stays reserved.
long reserve(void* address, std::size_t length, int flags) {
  if (is_in_arena(number(address), length)) return 0;
  const int placing = flags & (MAP_FIXED | MAP_FIXED_NOREPLACE);
  return kernel(SYS_mmap, address, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | placing, -1, 0);
}

// Linux takes a hint if that place is free, and some drivers count on it to have pointers that
// equal the physical addresses. Null leaves the choice to the board.
void* reserve_wanted_place(void* hint, std::size_t length, std::uint16_t node) {
  constexpr int flags = MAP_PRIVATE | MAP_ANONYMOUS;
  long place = -1;
  if (hint != nullptr && board_has_sysfs()) {
    place = kernel(SYS_mmap, hint, length, PROT_NONE, flags | MAP_FIXED_NOREPLACE, -1, 0);
  }
  if (place < 0 && find_link()->nodes[node].maps_low) {
    place = kernel(SYS_mmap, nullptr, length, PROT_NONE, flags | MAP_32BIT, -1, 0);
  }
  return place > 0 ? reinterpret_cast<void*>(place) : nullptr;
}

long ask_to_map(const link::Request& request) {
  // A process that has the node from before an exec may not have joined yet.
  if (!has_joined()) ask({.call = Call::collect});
  if (const auto address = map_arena(find_link()->arena)) {
    ask({.call = Call::place_arena, .address = *address});
  }
  serve_mailbox();
  return ask(request);
}

}  // namespace

long map(void* address, std::size_t length, int protection, int flags, int fd, off_t offset,
         Real<> real) {
  const bool is_fixed = (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) != 0;
  const bool replaces = is_fixed && (flags & MAP_FIXED_NOREPLACE) == 0;
  if (replaces && is_owned(address, length)) {
    ask_to_unmap(address, length, link::Unmapping::by_mapping_over);
  }
  const auto file = (flags & MAP_ANONYMOUS) != 0 ? std::nullopt : file_of(fd);
  if (!file) return real();

  if (void* place = is_fixed ? nullptr : reserve_wanted_place(address, length, file->node)) {
    return map(place, length, protection, flags | MAP_FIXED, fd, offset, real);
  }
  const long reserved = is_fixed ? reserve(address, length, flags) : 0;
  if (reserved < 0) return with_errno(reserved);
  const link::Request request{.call = Call::map,
                              .file = *file,
                              .mode = static_cast<std::uint32_t>(flags),
                              .protection = static_cast<std::uint32_t>(protection),
                              .address = is_fixed ? number(address) : 0,
                              .length = length,
                              .value = static_cast<std::uint64_t>(offset)};
  const long result = inside([&] { return ask_to_map(request); });
  if (result < 0 && reserved != 0) kernel(SYS_munmap, address, length);
  return with_errno(result);
}

long unmap(void* address, std::size_t length, Real<> real) {
  if (!is_in_arena(number(address), length) && !is_owned(address, length)) return real();
  return with_errno(ask_to_unmap(address, length, link::Unmapping::by_munmap));
}

long protect(void* address, std::size_t length, int protection, Real<> real) {
  if (!is_owned(address, length)) return real();
  const link::Request request{.call = Call::protect,
                              .protection = static_cast<std::uint32_t>(protection),
                              .address = number(address),
                              .length = length};
  return with_errno(inside([&] { return ask(request); }));
}

// Such advice as MADV_DONTFORK or MADV_REMOVE would change the pages without the board's knowledge.
long advise(void* address, std::size_t length, Real<> real) {
  return is_owned(address, length) ? 0 : real();
}

// A device mapping can neither grow nor move.
long remap(void* address, std::size_t length, Real<> real) {
  return is_owned(address, length) ? with_errno(-EINVAL) : real();
}

#define HOOK_MMAP(name)                                                                     \
  HOOK(long, name, void* address, std::size_t length, int protection, int flags, int fd,    \
       off_t offset) {                                                                      \
    return map(address, length, protection, flags, fd, offset,                              \
               [&] { return NEXT(name)(address, length, protection, flags, fd, offset); }); \
  }
HOOK_MMAP(mmap)
HOOK_MMAP(mmap64)

HOOK(int, munmap, void* address, std::size_t length) {
  return as_int(unmap(address, length, [&] { return NEXT(munmap)(address, length); }));
}

HOOK(int, mprotect, void* address, std::size_t length, int protection) {
  return as_int(protect(address, length, protection,
                        [&] { return NEXT(mprotect)(address, length, protection); }));
}

HOOK(int, madvise, void* address, std::size_t length, int advice) {
  return as_int(advise(address, length, [&] { return NEXT(madvise)(address, length, advice); }));
}

HOOK(long, mremap, void* address, std::size_t length, std::size_t wanted, int flags, void* to) {
  return remap(address, length, [&] { return NEXT(mremap)(address, length, wanted, flags, to); });
}

}  // namespace presil::client
