#include "sim/board/soc/register_bus.h"

#include <bit>
#include <cstring>

namespace presil::soc_board {
namespace {

constexpr std::size_t widest_access = 64;
// Arm has no wider access, and takes each of its pairs apart.
constexpr std::size_t widest_aligned = 8;

std::string_view noun(bool writes) { return writes ? "write" : "read"; }

std::uint64_t value_of(std::span<const std::byte> bytes) {
  std::uint64_t value = 0;
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

}  // namespace

std::optional<RegisterBus::Place> RegisterBus::find(std::uint64_t address) const {
  const std::vector<DeviceLayout>& devices = soc_.layout().devices;
  for (std::size_t device = 0; device < devices.size(); ++device) {
    const std::vector<Range>& windows = devices[device].windows;
    for (std::size_t port = 0; port < windows.size(); ++port) {
      if (fpga::holds(windows[port], address))
        return Place{device, port, address - windows[port].begin};
    }
  }
  return std::nullopt;
}

bool RegisterBus::has_device_within(Range addresses) const {
  return std::ranges::any_of(soc_.layout().devices, [&](const DeviceLayout& device) {
    return std::ranges::any_of(device.windows,
                               [&](Range window) { return !(window & addresses).empty(); });
  });
}

const SlavePort& RegisterBus::port_at(const Place& place) const {
  return soc_.layout().devices[place.device].slaves[place.port];
}

std::string RegisterBus::name_of(const Place& place) const {
  const DeviceLayout& device = soc_.layout().devices[place.device];
  return device.name_of(offset_in(device, {place.port, place.offset}));
}

void RegisterBus::check_shape(const Place& place, std::size_t bytes, bool writes) const {
  if (!soc_.has_checks()) return;
  if (place.offset % std::min(std::bit_ceil(bytes), widest_aligned) != 0) {
    soc_.caller().report(
        {.kind = Kind::misaligned,
         .message = fmt::format("a {} of {} bytes at {} is not aligned, which is a SIGBUS on Arm",
                                noun(writes), bytes, name_of(place)),
         .fix = "access device memory through an aligned volatile pointer, and not with memcpy"});
  }
  if (!writes) return;
  const SlavePort& port = port_at(place);
  if (!port.has_strobes && bytes < port.data_bytes) {
    soc_.caller().report(
        {.kind = Kind::bad_register,
         .severity = Severity::warning,
         .rule = "narrow",
         .message = fmt::format(
             "a write of {} bytes at {} changes the whole word, since the port has no strobes",
             bytes, name_of(place)),
         .fix = fmt::format("write {} bits at a time", 8 * port.data_bytes)});
  }
}

void RegisterBus::note(const Place& place, std::span<const std::byte> bytes, bool writes) {
  const std::uint64_t value = value_of(bytes);
  if (writes) {
    waits_.on_register_write();
  } else {
    waits_.on_register_read(place.device, place.offset, value);
  }
  if (!soc_.log().is_on()) return;
  const std::tuple read(place.device, place.port, place.offset, value);
  repeats_ = !writes && latest_read_ == read ? repeats_ + 1 : 0;
  latest_read_ = writes ? std::nullopt : std::optional(read);
  const std::uint64_t unchanged = writes ? 0 : std::max(repeats_, waits_.unchanged_reads());
  if (unchanged > 3) return;
  soc_.log().call([&] {
    const bool is_address = soc_.buffers().at(value) != nullptr;
    return fmt::format("{:<5} {} = {:#x}{}{}", noun(writes), name_of(place), value,
                       is_address ? " <" + fpga::place(soc_.buffers().physical(), value) + ">" : "",
                       unchanged == 3 ? ", and so on until it changes" : "");
  });
}

void RegisterBus::access(std::uint64_t address, std::span<std::byte> bytes, bool writes) {
  std::optional<Place> place = find(address);
  if (!place) {
    soc_.caller().end_run(
        {.kind = Kind::bad_address,
         .message =
             fmt::format("a {} of {} bytes at physical address {:#x}, where board {} has no device",
                         noun(writes), bytes.size(), address, soc_.layout().board.name),
         .fix = "check the address against the `address` and `size` of each [[device]]"});
  }
  check_shape(*place, bytes.size(), writes);
  soc_.pass_cycles(soc_.platform().cycles_in(Soc::register_access_ns));
  if (writes) soc_.on_register_write(place->device);
  while (!bytes.empty()) {
    const std::size_t count = Platform::beat_bytes(port_at(*place), place->offset, bytes.size());
    soc_.access(place->device, {place->port, place->offset, writes, bytes.first(count)});
    note(*place, bytes.first(count), writes);
    place->offset += count;
    bytes = bytes.subspan(count);
  }
}

void RegisterBus::load(std::uint64_t address, std::span<std::byte> bytes) {
  access(address, bytes, false);
}

void RegisterBus::store(std::uint64_t address, std::span<const std::byte> bytes) {
  std::array<std::byte, widest_access> copy{};
  for (std::size_t done = 0; done < bytes.size(); done += copy.size()) {
    const std::size_t count = std::min(copy.size(), bytes.size() - done);
    std::copy_n(&bytes[done], count, copy.begin());
    access(address + done, std::span(copy).first(count), true);
  }
}

}  // namespace presil::soc_board
