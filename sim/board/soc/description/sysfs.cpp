#include "sim/board/soc/description/sysfs.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>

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

void make_uio(const fs::path& root, std::size_t index, const DeviceLayout& device) {
  const fs::path folder = uio_folder(root, index);
  fs::create_directories(folder / "maps");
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
  fs::create_directory_symlink(fs::path("../u-dma-buf") / buffer.name,
                               root / "sys/class/udmabuf" / buffer.name);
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
