// mmap, munmap and ioctl, by name or through syscall().
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "sim/client/hooks/hook.h"
#include "sim/client/hooks/link.h"
#include "sim/client/hooks/nodes.h"

namespace presil::preload {
namespace {

using bridge::Simulator;

std::uintptr_t number(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

bool owned(const void* address, std::size_t length) {
  return may_own(address, length) &&
         with_simulator([&](Simulator& it) { return it.owns(number(address), length); }) != 0;
}

template <typename Next>
void* map(void* address, std::size_t length, int protection, int flags, int fd, off_t offset,
          Next next) {
  const auto node = (flags & MAP_ANONYMOUS) != 0 ? std::nullopt : node_of(fd);
  if (!node) return next(address, length, protection, flags, fd, offset);
  const bridge::Mapping mapping{number(address), length, flags, offset};
  return reinterpret_cast<void*>(
      with_errno(with_simulator([&](Simulator& it) { return it.map(*node, mapping); })));
}

}  // namespace

#define HOOK_MMAP(name)                                                             \
  HOOK(void*, name, void* address, std::size_t length, int prot, int flags, int fd, \
       off_t offset) {                                                              \
    return map(address, length, prot, flags, fd, offset, NEXT(name));               \
  }
HOOK_MMAP(mmap)
HOOK_MMAP(mmap64)

HOOK(int, munmap, void* address, std::size_t length) {
  if (!owned(address, length)) return NEXT(munmap)(address, length);
  return static_cast<int>(
      with_errno(with_simulator([&](Simulator& it) { return it.unmap(number(address), length); })));
}

// A device mapping can neither grow nor move.
HOOK(void*, mremap, void* address, std::size_t length, std::size_t wanted, int flags, void* to) {
  if (!owned(address, length)) return NEXT(mremap)(address, length, wanted, flags, to);
  return reinterpret_cast<void*>(with_errno(-EINVAL));
}

// The kernel refuses a node's requests, so every other ioctl goes through at no cost.
HOOK(int, ioctl, int fd, unsigned long request, void* argument) {
  const int earlier_errno = errno;
  const int result = NEXT(ioctl)(fd, request, argument);
  const auto node = result == -1 && errno == ENOTTY ? node_of(fd) : std::nullopt;
  if (!node) return result;
  errno = earlier_errno;
  return static_cast<int>(with_errno(
      with_simulator([&](Simulator& it) { return it.ioctl(*node, request, number(argument)); })));
}

HOOK(long, syscall, long call, long a, long b, long c, long d, long e, long f) {
  const auto integer = [](long word) { return static_cast<int>(word); };
  const auto pointer = [](long word) { return reinterpret_cast<char*>(word); };
  switch (call) {
    case SYS_open:
      if (const auto node = node_at(AT_FDCWD, pointer(a))) {
        return with_errno(open_node(*node, integer(b)));
      }
      break;
    case SYS_openat:
    case SYS_openat2:
      if (const auto node = node_at(integer(a), pointer(b))) {
        const long flags = call == SYS_openat ? c : *reinterpret_cast<long*>(c);
        return with_errno(open_node(*node, integer(flags)));
      }
      break;
    case SYS_mmap:
      return reinterpret_cast<long>(
          hook_mmap(pointer(a), b, integer(c), integer(d), integer(e), f));
    case SYS_munmap:
      return hook_munmap(pointer(a), b);
    case SYS_ioctl:
      return hook_ioctl(integer(a), b, pointer(c));
    default:
      break;
  }
  return with_errno(kernel(call, a, b, c, d, e, f));
}

}  // namespace presil::preload
