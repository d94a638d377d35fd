#include "sim/board/drivers/paddle_driver.h"

#include <linux/ioctl.h>

namespace presil::fpga {
namespace {

// The types of request that the user-space driver of any board sends.
bool is_paddles(std::uint32_t request) {
  return _IOC_TYPE(request) == 'F' || _IOC_TYPE(request) == 'G';
}

}  // namespace

std::string PaddleDriver::path(std::uint16_t node) const {
  return path_of(nodes_of(board_.params().interface).at(node));
}

long PaddleDriver::open(std::uint16_t node) {
  const bool exists = nodes_of(board_.params().interface).at(node).type != link::Node::Type::absent;
  board_.log().call(
      [&] { return fmt::format("open  {}{}", path(node), exists ? "" : ": this board has none"); });
  return exists ? 0 : -ENOENT;
}

KernelDriver::Mappable PaddleDriver::allocate(std::uint64_t length) {
  Buffer* buffer = board_.allocate(length);
  board_.log().call([&] {
    if (buffer == nullptr) return fmt::format("mmap  {} bytes: out of memory", length);
    const Allocation& allocation = buffer->allocation();
    return fmt::format("mmap  {} at {:#x}", allocation.name(), allocation.physical.begin);
  });
  return {.buffer = buffer, .error = buffer == nullptr ? ENOMEM : 0};
}

KernelDriver::Mappable PaddleDriver::refuse_to_map(std::uint16_t node, std::uint64_t length,
                                                   std::uint64_t offset, std::string fix) {
  board_.caller().report(
      {.kind = Kind::bad_address,
       .rule = "mmap",
       .message = fmt::format("board {} has nothing to map for {} bytes at offset {:#x} of {}",
                              board_.params().name, length, offset, path(node)),
       .fix = std::move(fix)});
  return {.error = EINVAL};
}

long PaddleDriver::ioctl(std::uint16_t node, std::uint32_t request, std::uint64_t argument) {
  if (!is_paddles(request)) return -ENOTTY;
  for (const std::uint64_t address : words_of(request)) {
    if (!cpu_.has_word(address)) return cpu_.ask_for_word(address);
  }
  const long result = board_.injector().fail_ioctl() ? -EIO : handle(node, request, argument);
  // The time is taken afterwards, so that it hides no race with a short operation.
  board_.pass(board_.params().ioctl_ns);
  if (result == -ENOTTY) {
    board_.caller().report({.kind = Kind::unsupported,
                            .severity = Severity::warning,
                            .message = fmt::format("{} of board {} has no ioctl {:#x}, so it fails",
                                                   path(node), board_.params().name, request),
                            .fix = "check the descriptor, the argument's size and --board"});
  }
  return result;
}

void PaddleDriver::refuse_to_wait(std::uint16_t node, std::string_view call) const {
  const bool is_kd = board_.params().interface == Interface::kd;
  board_.caller().end_run(
      {.kind = Kind::unsupported,
       .message =
           fmt::format("{} {}, but this node has no wait for an interrupt", call, path(node)),
       .fix = is_kd ? "an engine's ioctl returns when its work is done"
                    : "poll the interrupt register (0x000)"});
}

long PaddleDriver::read(std::uint16_t node, std::uint64_t /*address*/, std::uint64_t /*length*/) {
  refuse_to_wait(node, "the program reads");
}

long PaddleDriver::poll(std::uint16_t node, std::uint32_t /*events*/) {
  refuse_to_wait(node, "the program waits on");
}

// As Linux answers for a driver that has no write.
long PaddleDriver::write(std::uint16_t /*node*/, std::span<const std::byte> /*bytes*/) {
  return -EINVAL;
}

}  // namespace presil::fpga
