// Input and output straight on a device buffer. A system call on a protected page fails and does
// not trap, so the simulator hears of the range first. stdio calls the kernel past any hook, and
// needs its own.
#include <sys/socket.h>
#include <sys/uio.h>

#include <climits>

#include "sim/client/hooks/hook.h"
#include "sim/client/hooks/link.h"

namespace presil::preload {
namespace {

constexpr bool input = true;
constexpr bool output = false;

void lend(const void* address, std::size_t length, bool for_writing) {
  if (length == 0 || !may_own(address, length)) return;
  with_simulator([&](bridge::Simulator& simulator) {
    simulator.lend(reinterpret_cast<std::uintptr_t>(address), length, for_writing);
    return 0;
  });
}

void lend(const iovec* parts, long count, bool for_writing) {
  if (!loaded() || parts == nullptr || count > IOV_MAX) return;
  for (long i = 0; i < count; ++i) lend(parts[i].iov_base, parts[i].iov_len, for_writing);
}

void lend(const msghdr* message, bool for_writing) {
  if (loaded() && message != nullptr) {
    lend(message->msg_iov, static_cast<long>(message->msg_iovlen), for_writing);
  }
}

}  // namespace

// Arguments pass through as machine words.
#define HOOK_IO(name, ...)                                                                    \
  HOOK(long, name, std::size_t a, std::size_t b, std::size_t c, std::size_t d, std::size_t e, \
       std::size_t f) {                                                                       \
    lend(__VA_ARGS__);                                                                        \
    return NEXT(name)(a, b, c, d, e, f);                                                      \
  }
#define HOOK_BUFFER(name, way) HOOK_IO(name, reinterpret_cast<void*>(b), c, way)
#define HOOK_VECTOR(name, way) HOOK_IO(name, reinterpret_cast<iovec*>(b), static_cast<int>(c), way)
#define HOOK_STREAM(name, bytes, way) HOOK_IO(name, reinterpret_cast<void*>(a), bytes, way)

HOOK_BUFFER(read, input)
HOOK_BUFFER(__read_chk, input)
HOOK_BUFFER(pread, input)
HOOK_BUFFER(pread64, input)
HOOK_BUFFER(__pread_chk, input)
HOOK_BUFFER(__pread64_chk, input)
HOOK_BUFFER(recv, input)
HOOK_BUFFER(__recv_chk, input)
HOOK_BUFFER(recvfrom, input)
HOOK_BUFFER(write, output)
HOOK_BUFFER(pwrite, output)
HOOK_BUFFER(pwrite64, output)
HOOK_BUFFER(send, output)
HOOK_BUFFER(sendto, output)

HOOK_VECTOR(readv, input)
HOOK_VECTOR(preadv, input)
HOOK_VECTOR(preadv64, input)
HOOK_VECTOR(preadv2, input)
HOOK_VECTOR(preadv64v2, input)
HOOK_VECTOR(writev, output)
HOOK_VECTOR(pwritev, output)
HOOK_VECTOR(pwritev64, output)
HOOK_VECTOR(pwritev2, output)
HOOK_VECTOR(pwritev64v2, output)
HOOK_IO(recvmsg, reinterpret_cast<msghdr*>(b), input)
HOOK_IO(sendmsg, reinterpret_cast<msghdr*>(b), output)

HOOK_STREAM(fread, (b * c), input)
HOOK_STREAM(fread_unlocked, (b * c), input)
HOOK_STREAM(__fread_chk, (c * d), input)
HOOK_STREAM(__fread_unlocked_chk, (c * d), input)
HOOK_STREAM(getrandom, b, input)
HOOK_STREAM(fwrite, (b * c), output)
HOOK_STREAM(fwrite_unlocked, (b * c), output)

}  // namespace presil::preload
