// The kernel driver's requests. Each returns 0 or -errno.
#pragma once

#include <cerrno>

#include "sim/board/device/board.h"

namespace presil::fpga {

// The argument of a flush or an invalidate, on every board.
struct CacheRequest {
  std::uint64_t address;
  std::uint64_t bytes;
};

// Reads the argument and passes it to `handle`.
template <typename Request, typename Handle>
long with_request(Board& board, std::uintptr_t argument, Handle handle) {
  Request request{};
  if (!board.copy_from_program(argument, std::as_writable_bytes(std::span(&request, 1)))) {
    return -EFAULT;
  }
  return handle(request);
}

// /dev/fpgamem0 of v1, v2 and v2-int8.
long memory_ioctl(Board& board, std::uint32_t request, std::uintptr_t argument);

// /dev/fpgadrv0 of kd. It programs the same registers that the other boards expose.
class KdIoctls {
 public:
  explicit KdIoctls(Board& board) : board_(board) {}
  long ioctl(std::uint32_t request, std::uintptr_t argument);

 private:
  struct Bypass;
  struct Add;
  long bypass(const Bypass& request);
  long add(const Add& request);
  std::optional<std::uint64_t> translate(const char* role, std::uint64_t address, bool used);
  void prepare(bool relu);
  long await_interrupt();
  long store_scale(std::uint64_t address);

  Board& board_;
  bool inplace_relu_ = false;
};

}  // namespace presil::fpga
