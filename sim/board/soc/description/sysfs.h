// The board's part of /sys: real files below a temporary folder, to which the client redirects
// paths. So every way to list a folder or to read a file works on them. A listing of /dev is
// redirected too, to a folder of links to the host's nodes and the board's.
#pragma once

#include <filesystem>

#include "sim/board/soc/description/layout.h"

namespace presil::soc_board {

inline constexpr std::size_t max_uio_maps = 5;
inline constexpr unsigned uio_major = 245;  // Linux picks any that is free
inline constexpr std::string_view udmabuf_version = "5.5.0";
inline constexpr std::uint64_t udmabuf_ioctl_version = 2;

// What a u-dma-buf's attributes hold.
struct SyncSettings {
  enum Direction : std::uint8_t { both, to_device, from_device };

  std::uint64_t mode = 1;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t direction = both;
  bool is_devices = false;  // its owner
};

std::filesystem::path uio_folder(const std::filesystem::path& root, std::size_t device);
std::filesystem::path buffer_folder(const std::filesystem::path& root, const std::string& name);

// Each throws Error.
void make_sysfs(const std::filesystem::path& root, const Layout& layout);
void show_interrupt_count(const std::filesystem::path& root, std::size_t device,
                          std::uint32_t count);
// Writes only those that differ from `shown`.
void show_settings(const std::filesystem::path& folder, const SyncSettings& settings,
                   const SyncSettings* shown);

}  // namespace presil::soc_board
