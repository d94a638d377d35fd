#include "sim/board/soc/description/layout.h"

#include "sim/board/link/messages.h"
#include "sim/rtl/plugin/design.h"
#include "util/os/units.h"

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

void add_ports_of_rtl(DeviceLayout& device, const std::string& library) {
  device.plugin = &rtl::load_plugin(library);
  device.pins = rtl::PinList::from_text(device.plugin->own_ports->pins);
  device.wiring = rtl::wire(device.pins, device.entry.keys);
  for (const rtl::Bus& bus : device.wiring.slaves) {
    const bool has_strobes = bus.find("wstrb") != nullptr || bus.find("pstrb") != nullptr;
    device.slaves.push_back(
        {bus.name, bus.data_bits / 8, bus.can_read(), bus.can_write(), has_strobes});
  }
  for (const rtl::Bus& bus : device.wiring.masters) device.masters.push_back(bus.name);
  device.has_interrupt = !device.wiring.interrupts.empty();
}

void add_ports_of_model(DeviceLayout& device, const ModelPorts& model) {
  for (const auto& socket : model.targets) device.slaves.push_back({socket.name, socket.bits / 8});
  for (const auto& socket : model.initiators) device.masters.push_back(socket.name);
  device.has_interrupt = !model.interrupts.empty();
}

void add_ports(DeviceLayout& device, const DeviceSettings& settings) {
  if (device.engine == EngineKind::model) return add_ports_of_model(device, settings.model);
  add_ports_of_rtl(device, settings.design);
  const std::size_t targets = settings.model.targets.size();
  if (device.engine == EngineKind::lockstep && targets != device.slaves.size()) {
    throw Error("its model has {} and its RTL has {}; lockstep needs as many of each",
                counted(targets, "target socket"), counted(device.slaves.size(), "slave port"));
  }
}

void check_uncompared(const DeviceLayout& device) {
  const std::uint64_t end = device.slaves.size() * device.entry.size;
  const auto beyond = device.entry.uncompared.masks.lower_bound(end);
  if (beyond == device.entry.uncompared.masks.end()) return;
  throw Error(
      "the uncompared offset {:#x} is beyond its {:#x} bytes; offsets count from its `address`",
      beyond->first, end);
}

}  // namespace

std::string DeviceLayout::name_of(std::uint64_t offset) const {
  return fmt::format("{}.{}+{:#x}", entry.name, slaves.at(offset / entry.size).name,
                     offset % entry.size);
}

std::string DeviceLayout::advice_on_addresses() const {
  constexpr unsigned whole_address_bits = 32;
  const auto takes_whole_addresses = [](const rtl::Bus& bus) {
    return std::ranges::any_of(std::array{"araddr", "awaddr", "paddr"}, [&](const char* signal) {
      return bus.find(signal) != nullptr && bus.find(signal)->bits >= whole_address_bits;
    });
  };
  if (entry.sees_physical_addresses || std::ranges::none_of(wiring.slaves, takes_whole_addresses))
    return "";
  return "; if the design decodes its whole address, give it `addresses = \"physical\"`";
}

Range addresses_of(const BufferEntry& buffer) {
  return Range{buffer.address, buffer.address + buffer.size}.pages();
}

Layout lay_out(const Settings& settings) {
  Layout layout{read_description(settings.board)};
  std::vector<Claim> claims;
  for (const DeviceEntry& entry : layout.board.devices) {
    const DeviceSettings& chosen = settings.soc.devices.at(layout.devices.size());
    DeviceLayout device{.entry = entry, .engine = chosen.engine, .model = chosen.model};
    for_device(entry, [&] {
      add_ports(device, chosen);
      check_uncompared(device);
    });
    for (const SlavePort& slave : device.slaves) {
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
