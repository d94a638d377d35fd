#include "sim/board/soc/udmabuf_driver.h"

#include <cerrno>
#include <cstdlib>

#include "sim/board/checks/checks.h"
#include "sim/board/checks/messages.h"

namespace presil::soc_board {
namespace {

constexpr std::uint32_t get_driver_information = 0x8018'5501;
constexpr std::uint32_t get_size = 0x8008'5502;
constexpr std::uint32_t get_dma_address = 0x8008'5503;
constexpr std::uint32_t get_owner = 0x8004'5504;
constexpr std::uint32_t set_sync_for_cpu = 0x4008'5505;
constexpr std::uint32_t set_sync_for_device = 0x4008'5506;
constexpr std::uint32_t get_device_information = 0x8018'5507;
constexpr std::uint32_t get_sync = 0x8018'5508;
constexpr std::uint32_t set_sync_request = 0x4018'5509;
constexpr std::uint32_t export_dma_buf = 0xC028'550A;

constexpr std::uint64_t mode_type_mask = 3;  // 0 is cached
constexpr std::uint64_t mode_always_bit = 4;
constexpr std::uint64_t max_mode = 7;

// Decimal, octal or hexadecimal, and perhaps one line end.
std::optional<std::uint64_t> number_in(std::string_view given) {
  if (given.ends_with('\0')) given = given.substr(0, given.find('\0'));
  if (given.ends_with('\n')) given.remove_suffix(1);
  const std::string text(given);
  if (text.empty() || (std::isdigit(static_cast<unsigned char>(text[0])) == 0 && text[0] != '+'))
    return std::nullopt;
  char* end = nullptr;
  errno = 0;
  const std::uint64_t value = std::strtoull(text.c_str(), &end, 0);
  return *end == 0 && errno == 0 ? std::optional(value) : std::nullopt;
}

}  // namespace

struct UdmabufDriver::SyncArgument {
  std::uint64_t flags;  // 1:0 the command, 3:2 the direction, 15:8 the mode, 16 the owner
  std::uint64_t size;
  std::uint64_t offset;
};

UdmabufDriver::UdmabufDriver(Soc& soc, fpga::CpuAccesses& cpu) : soc_(soc), cpu_(cpu) {
  const Description& board = soc.layout().board;
  for (const BufferEntry& buffer : board.buffers) {
    settings_.push_back({.size = buffer.size});
    // Under gdb an earlier board may have changed them.
    if (soc.caller().reporter().settings().gdb)
      show_settings(folder_of(settings_.size() - 1), settings_.back(), nullptr);
  }
  shown_ = settings_;
}

std::filesystem::path UdmabufDriver::folder_of(std::size_t buffer) const {
  return buffer_folder(soc_.caller().reporter().settings().soc.root_folder,
                       soc_.layout().board.buffers[buffer].name);
}

Mappable UdmabufDriver::mmap(std::size_t index, std::uint64_t length, std::uint64_t offset) {
  Buffer& buffer = soc_.memory().buffer(index);
  if (offset > buffer.all().end || length > buffer.all().end - offset) {
    soc_.caller().report(
        {.kind = Kind::out_of_bounds,
         .rule = "mmap",
         .message =
             fmt::format("this mmap asks for {} bytes at offset {} of {}; it fails with EINVAL",
                         length, offset, buffer.allocation().name()),
         .fix = "map at most its `size` in sysfs, or make the [[buffer]] larger"});
    return {.error = EINVAL};
  }
  if (soc_.injector().fail_allocation()) return {.error = ENOMEM};
  const std::uint64_t mode = settings_[index].mode;
  const bool mode_applies =
      soc_.caller().request().file.is_synchronous || (mode & mode_always_bit) != 0;
  const bool is_uncached = mode_applies && (mode & mode_type_mask) != 0;
  soc_.memory().on_map(buffer, !is_uncached);
  soc_.log().call([&] {
    return fmt::format("mmap  {}, {}", buffer.allocation().name(),
                       is_uncached ? "uncached" : "cached");
  });
  return {.buffer = &buffer, .offset = offset, .is_uncached = is_uncached};
}

// stdio cannot be given the error, and few drivers look at it.
long UdmabufDriver::reject(const Origin& origin, std::string message) const {
  soc_.caller().report({.kind = Kind::bad_count,
                        .severity = Severity::warning,
                        .message = std::move(message) + ", so it fails with EINVAL",
                        .stack = origin.stack(),
                        .thread = origin.thread()});
  return -EINVAL;
}

// A command with any bit but the lowest has its own range and direction.
long UdmabufDriver::sync(std::size_t index, bool for_device, std::uint64_t command,
                         const Origin& origin) {
  if (command == 0) return 0;
  SyncSettings used = settings_[index];
  if (command != 1) {
    used.offset = command >> 32;
    used.size = command & 0xFFFF'FFF0;
    used.direction = (command >> 2) & 3;
  }
  if (used.direction > SyncSettings::from_device) used.direction = SyncSettings::both;
  Buffer& buffer = soc_.memory().buffer(index);
  const fpga::Allocation& allocation = buffer.allocation();
  const char* whom = for_device ? "device" : "CPU";
  if (used.offset > allocation.bytes || used.size > allocation.bytes - used.offset) {
    return reject(
        origin, fmt::format("a sync for the {} of {} bytes at offset {} reaches past the end of {}",
                            whom, used.size, used.offset, allocation.name()));
  }
  const Range range = fpga::range_at(used.offset, used.size);
  soc_.log().call([&] {
    return fmt::format("sync  {} for the {}, {} bytes at offset {}", allocation.short_name(), whom,
                       used.size, used.offset);
  });
  if (for_device) {
    soc_.memory().sync_for_device(buffer, range, used.direction, origin);
    soc_.record_cpu_data(buffer, fpga::lines_of(range));
  } else {
    soc_.memory().sync_for_cpu(buffer, range, used.direction, origin);
  }
  settings_[index].is_devices = for_device;
  has_changed_ = true;
  return 0;
}

long UdmabufDriver::set(std::size_t index, Attribute attribute, std::string_view text,
                        const Origin& origin) {
  const std::string_view name = attribute_names.at(static_cast<std::size_t>(attribute));
  const std::optional<std::uint64_t> value = number_in(text);
  const bool is_too_large =
      (attribute == Attribute::sync_mode && value > max_mode) ||
      (attribute == Attribute::sync_direction && value > SyncSettings::from_device);
  if (!value || is_too_large) {
    return reject(origin, fmt::format("what is written to {} is no number that it takes", name));
  }
  SyncSettings& settings = settings_[index];
  has_changed_ = true;
  switch (attribute) {
    case Attribute::sync_mode:
      settings.mode = *value;
      return 0;
    case Attribute::sync_offset:
      settings.offset = *value;
      return 0;
    case Attribute::sync_size:
      settings.size = *value;
      return 0;
    case Attribute::sync_direction:
      settings.direction = *value;
      return 0;
    case Attribute::sync_for_cpu:
    case Attribute::sync_for_device:
      break;
  }
  return sync(index, attribute == Attribute::sync_for_device, *value, origin);
}

long UdmabufDriver::set_sync(std::size_t index, const SyncArgument& argument) {
  constexpr std::uint64_t for_cpu = 1;
  constexpr std::uint64_t for_device = 3;
  const std::uint64_t command = argument.flags & 3;
  const std::uint64_t direction = (argument.flags >> 2) & 3;
  const std::uint64_t mode = (argument.flags >> 8) & 0xFF;
  SyncSettings& settings = settings_[index];
  settings.offset = argument.offset;
  if (argument.size != 0) settings.size = argument.size;
  if (direction <= SyncSettings::from_device) settings.direction = direction;
  if (mode != 0) settings.mode = mode & max_mode;
  has_changed_ = true;
  if (command != for_cpu && command != for_device) return 0;
  return sync(index, command == for_device, 1, soc_.caller().origin());
}

template <typename Value>
long UdmabufDriver::give(std::uint64_t address, const Value& value) {
  return cpu_.copy_to_program(address, std::as_bytes(std::span(&value, 1))) ? 0 : -EFAULT;
}

template <typename Value>
std::optional<Value> UdmabufDriver::take() {
  Value value{};
  if (!cpu_.read_argument(std::as_writable_bytes(std::span(&value, 1)))) return std::nullopt;
  return value;
}

long UdmabufDriver::ioctl(std::size_t index, std::uint32_t request, std::uint64_t argument) {
  const BufferEntry& entry = soc_.layout().board.buffers[index];
  const SyncSettings& settings = settings_[index];
  const std::uint64_t owner = settings.is_devices ? 1 : 0;
  switch (request) {
    case get_driver_information: {
      struct {
        std::uint64_t flags = udmabuf_ioctl_version;
        std::array<char, 16> version{};
      } information;
      udmabuf_version.copy(information.version.data(), udmabuf_version.size());
      return give(argument, information);
    }
    case get_size:
      return give(argument, entry.size);
    case get_dma_address:
      return give(argument, entry.address);
    case get_owner:
      return give(argument, static_cast<std::uint32_t>(owner));
    case set_sync_for_cpu:
    case set_sync_for_device: {
      const std::optional command = take<std::uint64_t>();
      if (!command) return -EFAULT;
      return sync(index, request == set_sync_for_device, *command, soc_.caller().origin());
    }
    case get_device_information: {
      constexpr std::uint64_t coherent_flag = 1 << 9;
      const std::uint64_t address_bits =
          addresses_of(entry).end > (std::uint64_t{1} << 32) ? 64 : 32;
      const std::uint64_t flags = address_bits | (entry.is_coherent ? coherent_flag : 0);
      return give(argument, std::array{flags, entry.size, entry.address});
    }
    case get_sync: {
      const std::uint64_t flags = (settings.direction << 2) | (settings.mode << 8) | (owner << 16);
      return give(argument, SyncArgument{flags, settings.size, settings.offset});
    }
    case set_sync_request: {
      const std::optional given = take<SyncArgument>();
      return given ? set_sync(index, *given) : -EFAULT;
    }
    case export_dma_buf:
      soc_.caller().end_run(
          {.kind = Kind::unsupported,
           .message =
               fmt::format("an ioctl exports {} as a dma-buf, which is not modelled", entry.name)});
    default:
      return -ENOTTY;
  }
}

void UdmabufDriver::publish() {
  if (!std::exchange(has_changed_, false)) return;
  for (std::size_t i = 0; i < settings_.size(); ++i)
    show_settings(folder_of(i), settings_[i], &shown_[i]);
  shown_ = settings_;
}

}  // namespace presil::soc_board
