// The driver of v1, v2 and v2-int8: /dev/fpgadrv0 maps the registers, and /dev/fpgamem0 the memory.
#include "models/fpga/register_map.h"
#include "sim/board/checks/addresses.h"
#include "sim/board/drivers/paddle_driver.h"

namespace presil::fpga {
namespace {

constexpr std::uint32_t invalidate_request = 0x4010'460C;
constexpr std::uint32_t flush_request = 0x4010'460D;
constexpr std::uint32_t translate_request = 0xC010'460F;

struct Translation {
  std::uint64_t mapped;
  std::uint64_t physical;
};

class RegisterDriver final : public PaddleDriver {
 public:
  RegisterDriver(Board& board, CpuAccesses& cpu, Registers& registers)
      : PaddleDriver(board, cpu), registers_(registers) {}

  Mappable mmap(std::uint16_t node, std::uint64_t length, std::uint64_t offset) override {
    if (node == memory_node && offset == memory_base) return allocate(length);
    if (node == driver_node && offset == accelerator_base && length <= register_page_bytes) {
      board_.log().call([] { return "mmap  the registers"; });
      return {.registers = &registers_};
    }
    return refuse_to_map(node, length, offset,
                         "map 4096 bytes of fpgadrv0 at 0x80000000 and buffers of fpgamem0 at "
                         "0x20000000; the KD driver needs --board kd");
  }

 private:
  long handle(std::uint16_t node, std::uint32_t request, std::uint64_t argument) override {
    if (node != memory_node) return -ENOTTY;
    switch (request) {
      case invalidate_request:
        return with_request<CacheRequest>([&](const CacheRequest& it) {
          return board_.invalidate(Space::physical, it.address + memory_base, it.bytes);
        });
      case flush_request:
        return with_request<CacheRequest>([&](const CacheRequest& it) {
          return board_.flush(Space::physical, it.address + memory_base, it.bytes);
        });
      case translate_request:
        return with_request<Translation>(
            [&](const Translation& it) { return translate(it, argument); });
      default:
        return -ENOTTY;
    }
  }

  long translate(Translation request, std::uint64_t argument) {
    const BufferMap& buffers = board_.map_of(Space::program);
    const auto action = [] { return "VM2PHY is asked for"; };
    if (auto problem = address_problem(buffers, request.mapped, 1, action);
        problem && board_.checks() != nullptr) {
      board_.caller().report(std::move(*problem));
    }
    const auto [buffer, offset] = buffers.find(request.mapped);
    if (buffer == nullptr) return -EINVAL;
    request.physical = buffer->allocation().physical.begin + offset;
    board_.log().call([&] {
      return fmt::format("vm2phy {} = {:#x}", place(buffers, request.mapped), request.physical);
    });
    return cpu_.copy_to_program(argument, std::as_bytes(std::span(&request, 1))) ? 0 : -EFAULT;
  }

  Registers& registers_;
};

}  // namespace

std::unique_ptr<KernelDriver> make_register_driver(Board& board, CpuAccesses& cpu,
                                                   Registers& registers) {
  return std::make_unique<RegisterDriver>(board, cpu, registers);
}

}  // namespace presil::fpga
