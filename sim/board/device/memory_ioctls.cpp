#include "sim/board/device/ioctls.h"

#include "sim/board/checks/addresses.h"

namespace presil::fpga {
namespace {

constexpr std::uint32_t invalidate_request = 0x4010'460C;
constexpr std::uint32_t flush_request = 0x4010'460D;
constexpr std::uint32_t translate_request = 0xC010'460F;

struct Translation {
  std::uint64_t mapped;
  std::uint64_t physical;
};

long translate(Board& board, Translation request, std::uintptr_t argument) {
  const auto action = [] { return "VM2PHY is asked for"; };
  if (auto problem = address_problem(board.buffers(), Space::program, request.mapped, 1, action);
      problem && board.checks() != nullptr) {
    board.caller().report(std::move(*problem));
  }
  const Buffer* buffer = board.buffers().find(Space::program, request.mapped);
  if (buffer == nullptr) return -EINVAL;
  const Allocation& allocation = buffer->allocation();
  request.physical = allocation.physical.begin + (request.mapped - allocation.mapped.begin);
  board.log().call([&] {
    return fmt::format("vm2phy {} = {:#x}", board.log().place(Space::program, request.mapped),
                       request.physical);
  });
  return board.copy_to_program(argument, std::as_bytes(std::span(&request, 1))) ? 0 : -EFAULT;
}

}  // namespace

long memory_ioctl(Board& board, std::uint32_t request, std::uintptr_t argument) {
  switch (request) {
    case invalidate_request:
      return with_request<CacheRequest>(board, argument, [&](const CacheRequest& it) {
        return board.invalidate(Space::physical, it.address + memory_base, it.bytes);
      });
    case flush_request:
      return with_request<CacheRequest>(board, argument, [&](const CacheRequest& it) {
        return board.flush(Space::physical, it.address + memory_base, it.bytes);
      });
    case translate_request:
      return with_request<Translation>(
          board, argument, [&](const Translation& it) { return translate(board, it, argument); });
    default:
      return -ENOTTY;
  }
}

}  // namespace presil::fpga
