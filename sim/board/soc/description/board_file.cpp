#include "sim/board/soc/description/board_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <regex>
#include <set>

#include "sim/board/link/messages.h"
#include "util/os/error.h"

namespace presil::soc_board {
namespace {

namespace fs = std::filesystem;
using link::page_bytes;
using Names = std::vector<std::string>;

constexpr std::uint64_t first_buffer_address = 0x1000'0000;
constexpr std::uint64_t buffer_alignment = 1 << 20;
constexpr std::uint64_t max_address = std::uint64_t{1} << 48;
constexpr std::uint64_t max_window_bytes = std::uint64_t{1} << 32;
constexpr std::uint64_t max_buffer_bytes = std::uint64_t{2} << 30;  // of all together
constexpr double min_mhz = 1;
constexpr double max_mhz = 10'000;
constexpr std::size_t max_entries = 32;  // of each kind

std::optional<Names> names_if_given(TomlTable& table, std::string_view key) {
  return table.has(key) ? std::optional(table.texts(key)) : std::nullopt;
}

Names names_or_none(TomlTable& table, std::string_view key) {
  return names_if_given(table, key).value_or(Names());
}

Names from_folder(const fs::path& folder, Names paths) {
  for (std::string& path : paths) path = (folder / path).lexically_normal();
  return paths;
}

void check_name(TomlTable& table, const std::string& name) {
  static const std::regex allowed("[A-Za-z0-9_][A-Za-z0-9_.@+-]{0,47}");
  if (!std::regex_match(name, allowed)) {
    table.reject("name", "must have 1 to 48 letters, digits, or any of _ . @ + -");
  }
}

void check_pages(TomlTable& table, std::string_view key, std::uint64_t value) {
  if (value % page_bytes != 0) table.reject(key, "must be a multiple of 0x1000");
}

Uncompared read_uncompared(TomlTable& table) {
  constexpr std::uint32_t all_bits = ~std::uint32_t{0};
  Uncompared uncompared;
  const auto add = [&](std::string_view key, std::uint64_t offset, std::uint32_t mask) {
    if (offset % sizeof mask != 0) table.reject(key, "has an offset that is no multiple of 4");
    uncompared.masks[offset] |= mask;
  };
  if (table.has("uncompared")) {
    for (const std::uint64_t offset : table.integers("uncompared", 0, max_address))
      add("uncompared", offset, all_bits);
  }
  for (TomlTable& bits : table.tables("uncompared_bits")) {
    const std::uint64_t offset = bits.integer("offset", 0, max_address);
    const std::uint64_t mask = bits.integer("mask", 1, all_bits);
    bits.finish();
    add("uncompared_bits", offset, mask);
  }
  return uncompared;
}

DeviceEntry read_device(TomlTable& table, const fs::path& folder,
                        const std::vector<BufferEntry>& buffers) {
  DeviceEntry device{.name = table.text("name"), .where = table.where()};
  device.address = table.integer("address", 0, max_address);
  device.size = table.integer("size", page_bytes, max_window_bytes);
  if (table.has("model")) device.model = from_folder(folder, {table.text("model")})[0];
  device.uncompared = read_uncompared(table);
  device.sources = {.files = from_folder(folder, names_or_none(table, "rtl")),
                    .top = table.has("top") ? table.text("top") : "",
                    .include_folders = from_folder(folder, names_or_none(table, "include")),
                    .defines = names_or_none(table, "defines"),
                    .parameters = names_or_none(table, "parameters")};
  device.keys = {.clocks = names_if_given(table, "clocks"),
                 .resets_high = names_if_given(table, "resets_high"),
                 .resets_low = names_if_given(table, "resets_low"),
                 .interrupts = names_if_given(table, "interrupts"),
                 .slaves = names_if_given(table, "slaves"),
                 .tie_high = names_or_none(table, "tie_high"),
                 .ignore = names_or_none(table, "ignore")};
  for (TomlTable& clock : table.tables("other_clocks")) {
    device.clock_rates.push_back(
        {clock.text("pin"), clock.number("mhz", min_mhz, max_mhz), names_or_none(clock, "buses")});
    clock.finish();
  }
  device.sees_physical_addresses =
      table.has("addresses") && table.choice("addresses", {"offset", "physical"}) == 1;
  device.starts_random =
      table.has("initial_values") && table.choice("initial_values", {"zero", "random"}) == 1;
  for (const std::string& name : names_or_none(table, "maps")) {
    const auto buffer = std::ranges::find(buffers, name, &BufferEntry::name);
    if (buffer == buffers.end())
      table.reject("maps", fmt::format("names '{}', which is no [[buffer]]", name));
    device.mapped_buffers.push_back(buffer - buffers.begin());
  }
  table.finish();
  check_name(table, device.name);
  check_pages(table, "address", device.address);
  check_pages(table, "size", device.size);
  if (!device.has_rtl() && !device.has_model()) {
    throw Error("{}: {} needs its sources in `rtl`, or a `model`", device.where, device.name);
  }
  for (const std::string& file : device.sources.files) {
    if (!fs::exists(file)) table.reject("rtl", fmt::format("names {}, which does not exist", file));
  }
  return device;
}

BufferEntry read_buffer(TomlTable& table, std::uint64_t usual_address) {
  static const std::regex taken(
      R"(mem|uio\d+|null|zero|full|u?random|tty.*|std(in|out|err)|fd|shm|pts|ptmx)");
  BufferEntry buffer{.name = table.text("name"), .where = table.where()};
  buffer.size = table.integer("size", 1, max_buffer_bytes);
  buffer.is_reserved = table.has("address");
  buffer.address = buffer.is_reserved ? table.integer("address", 0, max_address) : usual_address;
  buffer.is_coherent = table.has("coherent") && table.flag("coherent");
  table.finish();
  check_name(table, buffer.name);
  if (std::regex_match(buffer.name, taken)) table.reject("name", "is that of another node in /dev");
  check_pages(table, "address", buffer.address);
  return buffer;
}

}  // namespace

std::uint64_t Description::period_ps() const { return std::llround(1e6 / clock_mhz); }

bool Description::has_any_model() const {
  return std::ranges::any_of(devices, &DeviceEntry::has_model);
}

std::string Description::place_of(std::uint64_t address) const {
  for (const BufferEntry& buffer : buffers) {
    if (address >= buffer.address && address < buffer.address + buffer.size)
      return fmt::format("byte {} of {}", address - buffer.address, buffer.name);
  }
  return fmt::format("address {:#x}", address);
}

std::string Uncompared::without(std::uint64_t offset, std::span<const std::byte> bytes) const {
  std::string kept(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (masks.empty()) return kept;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    const std::uint64_t in_word = (offset + i) % sizeof(std::uint32_t);
    const auto mask = masks.find(offset + i - in_word);
    if (mask != masks.end())
      kept[i] = static_cast<char>(kept[i] & ~(mask->second >> (8 * in_word)));
  }
  return kept;
}

std::string advice_to_leave_out(std::uint64_t offset) {
  return fmt::format(
      "find out which value is right. If both are, as with a counter of cycles, give the device "
      "`uncompared = [{:#x}]` in the board file",
      offset);
}

bool is_soc(const BoardSource& source) {
  return !source.text.empty() && BoardFile(source).family() == "soc";
}

Description read_description(const BoardSource& source) {
  BoardFile file(source);
  Description board{.name = file.name(), .clock_mhz = file.number("clock_mhz", min_mhz, max_mhz)};
  if (file.has("memory.latency_cycles")) {
    board.memory_latency_cycles = file.integer("memory.latency_cycles", 1, 10'000);
  }
  std::vector<TomlTable> devices = file.tables("device");
  std::vector<TomlTable> buffers = file.tables("buffer");
  file.finish();
  if (devices.empty()) throw Error("{} has no [[device]]; `presil init` writes one", source.path);
  if (devices.size() > max_entries || buffers.size() > max_entries) {
    throw Error("{} has more than {} devices or buffers", source.path, max_entries);
  }

  std::uint64_t next_address = first_buffer_address;
  std::uint64_t total_bytes = 0;
  std::set<std::string> names;
  for (TomlTable& table : buffers) {
    const BufferEntry& buffer = board.buffers.emplace_back(read_buffer(table, next_address));
    if (!names.insert(buffer.name).second) table.reject("name", "is that of an earlier buffer");
    total_bytes += buffer.size;
    if (total_bytes > max_buffer_bytes)
      table.reject("size", "brings the buffers to more than 2 GiB");
    // With a gap, so that an overrun reaches no other buffer.
    if (!buffer.is_reserved)
      next_address += (buffer.size / buffer_alignment + 2) * buffer_alignment;
  }
  for (TomlTable& table : devices) {
    board.devices.push_back(
        read_device(table, fs::absolute(source.path).parent_path(), board.buffers));
  }
  return board;
}

}  // namespace presil::soc_board
