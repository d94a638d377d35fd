// syscall(), for the calls that have a hook under their own name.
#include <fcntl.h>
#include <sys/syscall.h>

#include <csignal>

#include "sim/client/hooks/calls.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/node_waits.h"
#include "sim/client/signals.h"

namespace presil::client {
namespace {

template <typename T>
T* pointer(long word) {
  return reinterpret_cast<T*>(word);
}

int integer(long word) { return static_cast<int>(word); }

// The kernel's set of signals is one word. Returns the argument for a copy without SIGSEGV.
long mask_without_trap(long argument, std::uint64_t& copy) {
  if (argument == 0) return 0;
  copy = *pointer<std::uint64_t>(argument) & ~(1ULL << (SIGSEGV - 1));
  return reinterpret_cast<long>(&copy);
}

}  // namespace

HOOK(long, syscall, long call, long a, long b, long c, long d, long e, long f) {
  const auto real = [&] { return with_errno(kernel(call, a, b, c, d, e, f)); };
  const auto with_path_in = [&](long& argument) {
    return [&](const char* path) {
      argument = reinterpret_cast<long>(path);
      return real();
    };
  };
  const auto look = [&](int folder, long& argument, long flags) {
    return look_at_path(folder, pointer<char>(argument), integer(flags), with_path_in(argument));
  };
  const int fd = integer(a);
  std::uint64_t mask = 0;
  switch (call) {
    case SYS_open:
      return open_path(AT_FDCWD, pointer<char>(a), integer(b), with_path_in(a));
    case SYS_openat:
      return open_path(fd, pointer<char>(b), integer(c), with_path_in(b));
    case SYS_openat2:
      if (c == 0) return real();
      return open_path(fd, pointer<char>(b), integer(*pointer<long>(c)), with_path_in(b));

    case SYS_stat:
    case SYS_access:
      return look(AT_FDCWD, a, 0);
    case SYS_lstat:
      return look(AT_FDCWD, a, AT_SYMLINK_NOFOLLOW);
    case SYS_faccessat:
      return look(fd, b, 0);
    case SYS_faccessat2:
    case SYS_newfstatat:
      return look(fd, b, d);
    case SYS_statx:
      return look(fd, b, c);
    case SYS_fstat:
      return look_at_descriptor(fd, pointer<struct stat>(b), real);
    case SYS_lseek:
      return seek(fd, real);

    case SYS_mmap:
      return map(pointer<void>(a), b, integer(c), integer(d), integer(e), f, real);
    case SYS_munmap:
      return unmap(pointer<void>(a), b, real);
    case SYS_mprotect:
      return protect(pointer<void>(a), b, integer(c), real);
    case SYS_madvise:
      return advise(pointer<void>(a), b, real);
    case SYS_mremap:
      return remap(pointer<void>(a), b, real);

    case SYS_ioctl:
      return control(fd, b, pointer<void>(c), real);
    case SYS_read:
    case SYS_pread64:
    case SYS_recvfrom:
      return transfer(fd, Direction::input, pointer<void>(b), c, real);
    case SYS_write:
    case SYS_pwrite64:
    case SYS_sendto:
      return transfer(fd, Direction::output, pointer<void>(b), c, real);
    case SYS_readv:
    case SYS_preadv:
    case SYS_preadv2:
      return transfer(fd, Direction::input, pointer<iovec>(b), integer(c), real);
    case SYS_writev:
    case SYS_pwritev:
    case SYS_pwritev2:
      return transfer(fd, Direction::output, pointer<iovec>(b), integer(c), real);
    case SYS_recvmsg:
      return transfer(fd, Direction::input, pointer<msghdr>(b), real);
    case SYS_sendmsg:
      return transfer(fd, Direction::output, pointer<msghdr>(b), real);
    case SYS_getrandom:
      return transfer(-1, Direction::input, pointer<void>(a), b, real);

    case SYS_nanosleep:
      return is_simulated(pointer<timespec>(a)) ? 0 : real();
    case SYS_poll:
      return poll_descriptors(pointer<pollfd>(a), b, {ns_of_milliseconds(integer(c))}, real);
    case SYS_ppoll:
      d = mask_without_trap(d, mask);
      return poll_descriptors(pointer<pollfd>(a), b,
                              {ns_of(pointer<timespec>(c)), pointer<sigset_t>(d)}, real);
    case SYS_select:
    case SYS_pselect6: {
      NodeWait wait{call == SYS_select ? ns_of_timeval(pointer<timeval>(e))
                                       : ns_of(pointer<timespec>(e))};
      return select_descriptors(fd, pointer<fd_set>(b), pointer<fd_set>(c), pointer<fd_set>(d),
                                wait, real);
    }
    case SYS_epoll_ctl:
      return watch_descriptor(fd, integer(b), integer(c), pointer<epoll_event>(d),
                              [&](epoll_event* event) {
                                d = reinterpret_cast<long>(event);
                                return real();
                              });
    case SYS_epoll_wait:
      return await_events(fd, pointer<epoll_event>(b), integer(c), {ns_of_milliseconds(integer(d))},
                          real);
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2: {
      e = mask_without_trap(e, mask);
      const std::uint64_t ns =
          call == SYS_epoll_pwait ? ns_of_milliseconds(integer(d)) : ns_of(pointer<timespec>(d));
      return await_events(fd, pointer<epoll_event>(b), integer(c), {ns, pointer<sigset_t>(e)},
                          real);
    }
    case SYS_rt_sigsuspend:
      a = mask_without_trap(a, mask);
      return real();
    case SYS_rt_sigprocmask: {
      // Afterwards, since programs use this call to find out whether its argument can be read.
      const long result = real();
      if (result == 0 && b != 0) unblock_traps();
      return result;
    }
    default:
      return real();
  }
}

}  // namespace presil::client
