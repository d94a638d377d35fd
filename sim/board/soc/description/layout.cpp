#include "sim/board/soc/description/layout.h"

#include "sim/board/link/messages.h"
#include "sim/rtl/plugin/design.h"
#include "util/os/error.h"

namespace presil::soc_board {
namespace {

struct Claim {
  Range addresses;
  std::string owner;
  std::string where;
};

void claim(std::vector<Claim>& claims, Claim added) {
  for (const Claim& earlier : claims) {
    if ((earlier.addresses & added.addresses).empty()) continue;
    throw Error("{}: {} at {:#x}..{:#x} overlaps {} at {:#x}..{:#x}; change its `address`",
                added.where, added.owner, added.addresses.begin, added.addresses.end - 1,
                earlier.owner, earlier.addresses.begin, earlier.addresses.end - 1);
  }
  claims.push_back(std::move(added));
}

// An Error gets the device's place in the board file.
template <typename Work>
auto for_device(const DeviceEntry& device, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error("{}: {}: {}", device.where, device.name, error.what());
  }
}

}  // namespace

Range addresses_of(const BufferEntry& buffer) {
  return Range{buffer.address, buffer.address + buffer.size}.pages();
}

std::vector<std::string> build_designs(const Description& board, bool coverage) {
  std::vector<std::string> designs;
  designs.reserve(board.devices.size());
  for (const DeviceEntry& device : board.devices) {
    designs.push_back(for_device(device, [&] {
      return rtl::cached_design(device.name, device.sources, device.keys, coverage);
    }));
  }
  return designs;
}

Layout lay_out(Description board, const std::vector<std::string>& designs) {
  Layout layout{std::move(board)};
  std::vector<Claim> claims;
  for (const DeviceEntry& entry : layout.board.devices) {
    DeviceLayout device{entry, &rtl::load_plugin(designs.at(layout.devices.size()))};
    device.pins = rtl::PinList::from_text(device.plugin->own_ports->pins);
    device.wiring = for_device(entry, [&] { return rtl::wire(device.pins, entry.keys); });
    for (const rtl::Bus& slave : device.wiring.slaves) {
      const std::uint64_t begin = entry.address + device.windows.size() * entry.size;
      device.windows.push_back({begin, begin + entry.size});
      claim(claims, {device.windows.back(), entry.name + "." + slave.name, entry.where});
    }
    device.maps = device.windows;
    for (const std::size_t buffer : entry.mapped_buffers) {
      device.maps.push_back(addresses_of(layout.board.buffers[buffer]));
    }
    layout.devices.push_back(std::move(device));
  }
  for (const BufferEntry& buffer : layout.board.buffers) {
    claim(claims, {addresses_of(buffer), buffer.name, buffer.where});
  }
  return layout;
}

}  // namespace presil::soc_board
