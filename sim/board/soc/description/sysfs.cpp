#include "sim/board/soc/description/sysfs.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "sim/board/soc/description/nodes.h"
#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::soc_board {
namespace {

namespace fs = std::filesystem;

// In place, for a program that keeps the file open, and never empty.
template <typename Value>
void show(const fs::path& path, const Value& value) {
  const std::string line = fmt::format("{}\n", value);
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0644));
  if (!write_all(file.get(), line) || ftruncate(file.get(), std::ssize(line)) != 0) {
    throw Error("cannot write the board's sysfs file {}: {}", path.string(), std::strerror(errno));
  }
}

std::string padded_hex(std::uint64_t value) { return fmt::format("{:#018x}", value); }

void make_link(const fs::path& link, const fs::path& target) {
  fs::create_directories(link.parent_path());
  fs::create_directory_symlink(target.lexically_relative(link.parent_path()), link);
}

// As Linux names it after a device tree's node.
fs::path make_platform_device(const fs::path& root, const DeviceEntry& device) {
  const std::string name = fmt::format("{:x}.{}", device.address, device.name);
  fs::path folder = root / "sys/devices/platform/axi" / name;
  fs::create_directories(folder / "of_node");
  write_file(folder / "of_node/name", device.name + '\0');
  write_file(folder / "of_node/compatible", std::string("generic-uio") + '\0');
  show(folder / "uevent",
       fmt::format("DRIVER=uio_pdrv_genirq\nOF_NAME={0}\nOF_FULLNAME=/axi/{0}@{1:x}\n"
                   "OF_COMPATIBLE_0=generic-uio\nOF_COMPATIBLE_N=1",
                   device.name, device.address));
  const fs::path driver = root / "sys/bus/platform/drivers/uio_pdrv_genirq";
  make_link(root / "sys/bus/platform/devices" / name, folder);
  make_link(driver / name, folder);
  make_link(folder / "driver", driver);
  return folder;
}

void make_uio(const fs::path& root, std::size_t index, const DeviceLayout& device) {
  const fs::path parent = make_platform_device(root, device.entry);
  const fs::path folder = parent / "uio" / uio_folder(root, index).filename();
  fs::create_directories(folder / "maps");
  make_link(uio_folder(root, index), folder);
  fs::create_directory_symlink("../../.." / parent.filename(), folder / "device");
  show(folder / "dev", fmt::format("{}:{}", uio_major, index));
  show(folder / "uevent", fmt::format("MAJOR={0}\nMINOR={1}\nDEVNAME=uio{1}", uio_major, index));
  show(folder / "name", device.entry.name);
  show(folder / "version", "devicetree");
  show_interrupt_count(root, index, 0);
  for (std::size_t i = 0; i < std::min(device.maps.size(), max_uio_maps); ++i) {
    const Range window = device.maps[i];
    const fs::path map = folder / "maps" / fmt::format("map{}", i);
    fs::create_directory(map);
    show(map / "name", fmt::format("{}@{:x}", device.entry.name, device.entry.address));
    show(map / "addr", padded_hex(window.begin));
    show(map / "size", padded_hex(window.size()));
    show(map / "offset", "0x0");
  }
}

void make_buffer(const fs::path& root, const BufferEntry& buffer) {
  const fs::path folder = buffer_folder(root, buffer.name);
  fs::create_directories(folder);
  show(folder / "phys_addr", padded_hex(buffer.address));
  show(folder / "size", buffer.size);
  show(folder / "dma_coherent", buffer.is_coherent ? 1 : 0);
  show(folder / "driver_version", udmabuf_version);
  show(folder / "ioctl_version", udmabuf_ioctl_version);
  show(folder / "quirk_mmap_mode", 0);
  show(folder / "sync_for_cpu", 0);
  show(folder / "sync_for_device", 0);
  show_settings(folder, {.size = buffer.size}, nullptr);
  // The module's earlier name.
  make_link(root / "sys/class/udmabuf" / buffer.name, folder);
}

void make_listing_of_dev(const fs::path& root, const Description& board) {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator("/dev")) {
    names.insert(entry.path().filename());
  }
  // Those that are absent go first, since their patterns also match the board's own nodes.
  std::vector<Node> nodes = nodes_of(board, root);
  std::ranges::partition(nodes, [](const Node& node) { return node.kind == Node::Kind::absent; });
  for (const Node& node : nodes) {
    const char* const name = node.link.name.data();
    if (node.kind == Node::Kind::absent) {
      std::erase_if(names,
                    [&](const std::string& it) { return fnmatch(name, it.c_str(), 0) == 0; });
    } else if (node.kind != Node::Kind::attribute) {
      names.insert(name);
    }
  }
  fs::create_directory(root / "dev");
  for (const std::string& name : names) fs::create_symlink("/dev/" + name, root / "dev" / name);
}

}  // namespace

fs::path uio_folder(const fs::path& root, std::size_t device) {
  return root / "sys/class/uio" / fmt::format("uio{}", device);
}

fs::path buffer_folder(const fs::path& root, const std::string& name) {
  return root / "sys/class/u-dma-buf" / name;
}

void make_sysfs(const fs::path& root, const Layout& layout) {
  fs::create_directories(root / "sys/class/u-dma-buf");
  fs::create_directories(root / "sys/class/udmabuf");
  for (std::size_t i = 0; i < layout.devices.size(); ++i) make_uio(root, i, layout.devices[i]);
  for (const BufferEntry& buffer : layout.board.buffers) make_buffer(root, buffer);
  make_listing_of_dev(root, layout.board);
}

void show_interrupt_count(const fs::path& root, std::size_t device, std::uint32_t count) {
  show(uio_folder(root, device) / "event", count);
}

void show_settings(const fs::path& folder, const SyncSettings& settings,
                   const SyncSettings* shown) {
  const auto differs = [&](auto member) {
    return shown == nullptr || shown->*member != settings.*member;
  };
  if (differs(&SyncSettings::mode)) show(folder / "sync_mode", settings.mode);
  if (differs(&SyncSettings::offset))
    show(folder / "sync_offset", fmt::format("{:#x}", settings.offset));
  if (differs(&SyncSettings::size)) show(folder / "sync_size", settings.size);
  if (differs(&SyncSettings::direction)) show(folder / "sync_direction", settings.direction);
  if (differs(&SyncSettings::is_devices)) show(folder / "sync_owner", settings.is_devices ? 1 : 0);
}

}  // namespace presil::soc_board
