#include "sim/board/soc/uio_driver.h"

#include <poll.h>

#include <cstring>

#include "util/os/units.h"

namespace presil::soc_board {
namespace {

constexpr std::uint64_t word_bytes = sizeof(std::uint32_t);
// A line may stay high over one, for a second cause that came while the first was handled.
constexpr std::uint32_t unmasks_that_show_no_clear = 2;

}  // namespace

UioDriver::UioDriver(Soc& soc, fpga::CpuAccesses& cpu, RegisterBus& bus, Waits& waits)
    : soc_(soc), cpu_(cpu), bus_(bus), waits_(waits), states_(soc.interrupts().size()) {}

bool UioDriver::has_interrupt(std::size_t device) const {
  return soc_.layout().devices[device].has_interrupt;
}

long UioDriver::open(std::size_t device) {
  seen_count() = soc_.interrupts()[device].count;
  return 0;
}

Mappable UioDriver::mmap(std::size_t device, std::uint64_t length, std::uint64_t offset) {
  const DeviceLayout& layout = soc_.layout().devices[device];
  const std::uint64_t map = offset / fpga::page_bytes;
  const std::size_t maps = std::min(layout.maps.size(), max_uio_maps);
  if (map < maps && length <= layout.maps[map].size()) {
    soc_.log().call([&] { return fmt::format("mmap  map {} of {}", map, layout.entry.name); });
    Buffer* buffer = soc_.buffers().at(layout.maps[map].begin);
    if (buffer == nullptr) return {.registers = &bus_, .offset = layout.maps[map].begin};
    soc_.memory().on_map(*buffer, false);
    return {.buffer = buffer, .is_uncached = true};
  }
  soc_.caller().report({.kind = Kind::bad_address,
                        .rule = "mmap",
                        .message = fmt::format("this mmap asks for {:#x} bytes of map {} of {}, "
                                               "which has {} of {:#x} bytes; it fails with EINVAL",
                                               length, map, layout.entry.name, counted(maps, "map"),
                                               layout.entry.size),
                        .fix = "the offset is the map's number times the page size, and the length "
                               "at most the device's `size`"});
  return {.error = EINVAL};
}

long UioDriver::read(std::size_t device, std::uint64_t address, std::uint64_t length) {
  if (!has_interrupt(device)) return -EIO;
  if (length != word_bytes) return -EINVAL;
  if (poll(device, POLLIN) == 0) return -EAGAIN;
  const std::uint32_t count = seen_count() = soc_.interrupts()[device].count;
  soc_.on_wait();
  soc_.log().call(
      [&] { return fmt::format("read  interrupt {} of {}", count, soc_.name_of(device)); });
  return cpu_.copy_to_program(address, std::as_bytes(std::span(&count, 1))) ? long{word_bytes}
                                                                            : -EFAULT;
}

void UioDriver::unmask(std::size_t device) {
  Interrupt& interrupt = soc_.interrupts()[device];
  std::uint32_t& in_a_row = states_[device].unmasks_while_high;
  if (interrupt.is_masked) in_a_row = interrupt.has_fallen ? 0 : in_a_row + 1;
  interrupt.is_masked = false;
  interrupt.look();
  if (in_a_row < unmasks_that_show_no_clear || !soc_.has_checks()) return;
  soc_.caller().report(
      {.kind = Kind::protocol,
       .severity = Severity::warning,
       .rule = "never cleared",
       .message = fmt::format(
           "this unmasks the interrupt of {}, whose line has never fallen since the last "
           "ones; it is counted again at once, so the next wait ends too soon",
           soc_.name_of(device)),
       .fix = "clear the interrupt in the device's registers before unmasking it"});
}

long UioDriver::write(std::size_t device, std::span<const std::byte> bytes, std::uint64_t length) {
  if (length != word_bytes) return -EINVAL;
  if (bytes.size() != word_bytes) return -EFAULT;
  if (!has_interrupt(device)) return -EIO;
  std::uint32_t value = 0;
  std::memcpy(&value, bytes.data(), sizeof value);
  soc_.pass_system_call();
  soc_.log().call([&] {
    return fmt::format("{} the interrupt of {}", value != 0 ? "unmask" : "mask",
                       soc_.name_of(device));
  });
  if (value != 0) {
    unmask(device);
  } else {
    soc_.interrupts()[device].is_masked = true;
  }
  return word_bytes;
}

// A call that does not block takes time too, so that a loop of them sees the design go on.
long UioDriver::poll(std::size_t device, std::uint32_t events) {
  if (!has_interrupt(device)) return POLLERR;
  if (!soc_.caller().request().is_continued) soc_.pass_system_call();
  const std::uint32_t count = soc_.interrupts()[device].count;
  soc_.caller().link().reply.value = count;
  if (count != seen_count()) return events & (POLLIN | POLLRDNORM);
  waits_.note_awaited(device);
  return 0;
}

void UioDriver::publish() {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const std::uint32_t count = soc_.interrupts()[i].count;
    if (std::exchange(states_[i].shown_count, count) == count) continue;
    show_interrupt_count(soc_.caller().reporter().settings().soc.root_folder, i, count);
  }
}

}  // namespace presil::soc_board
