// What Paddle-Mobile's two kernel drivers have in common.
#pragma once

#include "sim/board/device/board.h"
#include "sim/board/drivers/kernel_driver.h"
#include "sim/board/drivers/nodes.h"

namespace presil::fpga {

class PaddleDriver : public KernelDriver {
 public:
  long open(std::uint16_t node) override;
  long ioctl(std::uint16_t node, std::uint32_t request, std::uint64_t argument) final;
  long read(std::uint16_t node, std::uint64_t address, std::uint64_t length) final;
  long write(std::uint16_t node, std::span<const std::byte> bytes) final;
  long poll(std::uint16_t node, std::uint32_t events) final;

 protected:
  // The argument of a flush or an invalidate.
  struct CacheRequest {
    std::uint64_t address;
    std::uint64_t bytes;
  };

  PaddleDriver(Board& board, CpuAccesses& cpu) : board_(board), cpu_(cpu) {}

  // Where the request's argument points at words that handle() will read.
  virtual std::vector<std::uint64_t> words_of(std::uint32_t /*request*/) { return {}; }
  // Gives -ENOTTY for a request that the node does not have.
  virtual long handle(std::uint16_t node, std::uint32_t request, std::uint64_t argument) = 0;

  // Reads the ioctl's argument and passes it to `function`.
  template <typename Request, typename Function>
  long with_request(Function function) {
    Request request{};
    if (!cpu_.read_argument(std::as_writable_bytes(std::span(&request, 1)))) return -EFAULT;
    return function(request);
  }

  Mappable allocate(std::uint64_t length);
  Mappable refuse_to_map(std::uint16_t node, std::uint64_t length, std::uint64_t offset,
                         std::string fix);

  Board& board_;
  CpuAccesses& cpu_;

 private:
  [[nodiscard]] std::string path(std::uint16_t node) const;
  [[noreturn]] void refuse_to_wait(std::uint16_t node, std::string_view call) const;
};

// For v1, v2 and v2-int8, which map their registers; and for kd, which has an ioctl for each
// engine.
std::unique_ptr<KernelDriver> make_register_driver(Board& board, CpuAccesses& cpu,
                                                   Registers& registers);
std::unique_ptr<KernelDriver> make_kd_driver(Board& board, CpuAccesses& cpu);

}  // namespace presil::fpga
