// Input and output on a node, or straight on a device buffer. A system call on a protected page
// fails and does not trap, so the board hears of the range first. stdio calls the kernel past any
// hook, and needs its own.
#include <fcntl.h>
#include <linux/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>

#include "sim/client/actions.h"
#include "sim/client/connection.h"
#include "sim/client/entry.h"
#include "sim/client/hooks/calls.h"
#include "sim/client/hooks/hook.h"
#include "sim/client/node_waits.h"
#include "sim/client/nodes.h"
#include "sim/client/redirect.h"

namespace presil::client {
namespace {

using link::Call;
using Parts = std::span<const iovec>;

constexpr std::size_t max_argument_bytes = 1 << _IOC_SIZEBITS;

link::Request request_for(Call call, Direction direction, const iovec& part) {
  const int protection = direction == Direction::input ? PROT_WRITE : PROT_READ;
  return {.call = call,
          .protection = static_cast<std::uint32_t>(protection),
          .address = reinterpret_cast<std::uintptr_t>(part.iov_base),
          .length = part.iov_len};
}

bool is_on_board(const iovec& part) {
  return part.iov_len != 0 && may_own(part.iov_base, part.iov_len);
}

// Returns whether the board has opened any page for the call.
bool prepare(Direction direction, Parts parts) {
  bool opened = false;
  for (const iovec& part : parts) {
    if (!is_on_board(part)) continue;
    opened |=
        inside([&] { return ask(request_for(Call::prepare_for_syscall, direction, part)); }) != 0;
  }
  return opened;
}

void finish(Direction direction, Parts parts, long result) {
  std::size_t written = direction == Direction::input ? std::max(result, 0L) : 0;
  for (const iovec& part : parts) {
    link::Request request = request_for(Call::finish_syscall, direction, part);
    request.value = std::min(written, part.iov_len);
    written -= request.value;
    if (is_on_board(part)) inside([&] { return ask(request); });
  }
}

// The question carries the bytes at its address, if the program could read them itself.
long ask_with_bytes(link::Request request, std::size_t count) {
  return with_errno(inside([&] {
    std::array<std::byte, max_argument_bytes + link::max_words * sizeof(link::ProgramWord)> storage;
    std::size_t size = std::min(count, max_argument_bytes);
    if (size != 0 && !copy_from_program(request.address, {storage.data(), size})) size = 0;
    std::int64_t result = ask(request, {storage.data(), size});
    while (result == link::needs_word && request.value < link::max_words) {
      link::ProgramWord word{.address = answer_value()};
      word.is_readable = copy_from_program(word.address, word.bytes) ? 1 : 0;
      std::memcpy(&storage[size], &word, sizeof word);
      size += sizeof word;
      ++request.value;
      result = ask(request, {storage.data(), size});
    }
    return result;
  }));
}

// Returns -errno on failure.
long read_node(int fd, const link::Request& request) {
  long result = 0;
  const auto has_result = [&] {
    result = inside([&] { return ask(request); });
    return result != -EAGAIN;
  };
  if (has_result() || (kernel(SYS_fcntl, fd, F_GETFL) & O_NONBLOCK) != 0) return result;
  NodeWait wait;
  while (wait_for_nodes(wait, has_result) == -EINTR) {
    if (!handlers_restart_calls()) return -EINTR;
  }
  return result;
}

long transfer_on_node(int fd, const link::File& file, Direction direction, const iovec& part) {
  const bool reads = direction == Direction::input;
  link::Request request = request_for(reads ? Call::read : Call::write, direction, part);
  request.file = file;
  return reads ? with_errno(read_node(fd, request)) : ask_with_bytes(request, request.length);
}

long transfer_parts(int fd, Direction direction, Parts parts, Real<> real) {
  // An attribute's socket would take a write, and could give no error.
  const auto early = !parts.empty() && board_has_sysfs() ? file_of(fd) : std::nullopt;
  if (early) return transfer_on_node(fd, *early, direction, parts[0]);
  const bool opened = prepare(direction, parts);
  const long result = real();
  if (opened) finish(direction, parts, result);
  // A node's socket is not connected, and has no position.
  const bool may_be_node = result < 0 && (errno == ENOTCONN || errno == ESPIPE) && !parts.empty();
  const auto file = may_be_node ? file_of(fd) : std::nullopt;
  return file ? transfer_on_node(fd, *file, direction, parts[0]) : result;
}

// `real` returns a count of items, as this does.
long transfer_items(FILE* stream, Direction direction, void* address, std::size_t item_bytes,
                    std::size_t count, Real<> real) {
  const auto in_bytes = [&]() -> long {
    const long items = real();
    const bool has_failed = items == 0 && errno == ENOTCONN && ferror(stream) != 0;
    return has_failed ? -1 : items * static_cast<long>(item_bytes);
  };
  if (item_bytes == 0) return real();
  const int earlier_errno = errno;
  const int fd = fileno_unlocked(stream);
  errno = earlier_errno;
  // stdio may hold earlier bytes for this node, so these must follow them.
  if (const auto file = board_has_sysfs() ? file_of(fd) : std::nullopt;
      file && takes_stdio(*file)) {
    return real();
  }
  const long bytes = transfer(fd, direction, address, item_bytes * count, in_bytes);
  return std::max(bytes, 0L) / static_cast<long>(item_bytes);
}

}  // namespace

long transfer(int fd, Direction direction, const void* address, std::size_t length, Real<> real) {
  const iovec part{const_cast<void*>(address), length};
  return transfer_parts(fd, direction, {&part, 1}, real);
}

long transfer(int fd, Direction direction, const iovec* parts, long count, Real<> real) {
  const bool is_valid = parts != nullptr && count >= 0 && count <= IOV_MAX;
  return is_valid ? transfer_parts(fd, direction, Parts(parts, count), real) : real();
}

long transfer(int fd, Direction direction, const msghdr* message, Real<> real) {
  if (message == nullptr || !has_joined()) return real();
  return transfer(fd, direction, message->msg_iov, static_cast<long>(message->msg_iovlen), real);
}

long control(int fd, unsigned long request, void* argument, Real<> real) {
  // Linux answers these for any descriptor: FIOCLEX, FIONBIO and the terminal's.
  const auto file = _IOC_TYPE(request) == 'T' ? std::nullopt : file_of(fd);
  if (!file) return real();
  const bool has_input = (_IOC_DIR(request) & _IOC_WRITE) != 0;
  return ask_with_bytes({.call = Call::ioctl,
                         .file = *file,
                         .mode = static_cast<std::uint32_t>(request),
                         .address = reinterpret_cast<std::uintptr_t>(argument)},
                        has_input ? _IOC_SIZE(request) : 0);
}

HOOK(int, ioctl, int fd, unsigned long request, void* argument) {
  return as_int(control(fd, request, argument, [&] { return NEXT(ioctl)(fd, request, argument); }));
}

// Further arguments pass through as machine words.
#define HOOK_TRANSFER(name, direction, Pointer, Count)                          \
  HOOK(long, name, int fd, Pointer data, Count count, long d, long e, long f) { \
    return transfer(fd, Direction::direction, data, count,                      \
                    [&] { return NEXT(name)(fd, data, count, d, e, f); });      \
  }
#define HOOK_BUFFER(name, direction) HOOK_TRANSFER(name, direction, void*, std::size_t)
#define HOOK_VECTOR(name, direction) HOOK_TRANSFER(name, direction, iovec*, int)

HOOK_BUFFER(read, input)
HOOK_BUFFER(__read_chk, input)
HOOK_BUFFER(pread, input)
HOOK_BUFFER(pread64, input)
HOOK_BUFFER(__pread_chk, input)
HOOK_BUFFER(__pread64_chk, input)
HOOK_BUFFER(recv, input)
HOOK_BUFFER(__recv_chk, input)
HOOK_BUFFER(recvfrom, input)
HOOK_BUFFER(__recvfrom_chk, input)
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

#define HOOK_MESSAGE(name, direction)                                \
  HOOK(long, name, int fd, msghdr* message, int flags) {             \
    return transfer(fd, Direction::direction, message,               \
                    [&] { return NEXT(name)(fd, message, flags); }); \
  }
HOOK_MESSAGE(recvmsg, input)
HOOK_MESSAGE(sendmsg, output)

HOOK(long, getrandom, void* data, std::size_t length, unsigned flags) {
  return transfer(-1, Direction::input, data, length,
                  [&] { return NEXT(getrandom)(data, length, flags); });
}

#define HOOK_STREAM(name, direction)                                                       \
  HOOK(std::size_t, name, void* data, std::size_t size, std::size_t count, FILE* stream) { \
    return transfer_items(stream, Direction::direction, data, size, count,                 \
                          [&] { return NEXT(name)(data, size, count, stream); });          \
  }
HOOK_STREAM(fread, input)
HOOK_STREAM(fread_unlocked, input)
HOOK_STREAM(fwrite, output)
HOOK_STREAM(fwrite_unlocked, output)

#define HOOK_CHECKED_STREAM(name)                                                                \
  HOOK(std::size_t, name, void* data, std::size_t capacity, std::size_t size, std::size_t count, \
       FILE* stream) {                                                                           \
    return transfer_items(stream, Direction::input, data, size, count,                           \
                          [&] { return NEXT(name)(data, capacity, size, count, stream); });      \
  }
HOOK_CHECKED_STREAM(__fread_chk)
HOOK_CHECKED_STREAM(__fread_unlocked_chk)

}  // namespace presil::client
