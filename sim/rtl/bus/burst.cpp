#include "sim/rtl/bus/burst.h"

#include <fmt/core.h>

#include <bit>

#include "models/base/finding.h"
#include "sim/rtl/bus/handshake.h"

namespace presil::rtl {
namespace {

constexpr std::uint64_t boundary_bytes = 4096;
constexpr std::uint32_t max_beats_unless_incrementing = 16;
constexpr std::uint64_t max_exclusive_bytes = 128;
constexpr std::uint32_t max_exclusive_beats = 16;
// Bits of AxCACHE, and values of AxLOCK.
constexpr std::uint64_t cache_modifiable = 0b0010;
constexpr std::uint64_t cache_allocates = 0b1100;
constexpr std::uint64_t exclusive_lock = 1;
constexpr std::uint64_t reserved_lock = 3;

}  // namespace

Range Burst::extent() const {
  const std::uint64_t aligned = start / beat_bytes * beat_bytes;
  const std::uint64_t bytes = std::uint64_t{beats} * beat_bytes;
  if (type == Type::fixed) return {start, aligned + beat_bytes};
  if (type == Type::incrementing) return {start, aligned + bytes};
  const std::uint64_t lowest = start / bytes * bytes;
  return {lowest, lowest + bytes};
}

AddressChannel::AddressChannel(Signals& signals, const std::string& channel)
    : signals_(signals),
      channel_(channel),
      address_(signals(channel + "addr")),
      id_(signals(channel + "id")),
      length_(signals(channel + "len")),
      size_(signals(channel + "size", std::countr_zero(signals.data_bytes()))),
      type_(signals(channel + "burst", static_cast<std::uint64_t>(Burst::Type::incrementing))),
      lock_(signals(channel + "lock")),
      cache_(signals(channel + "cache")),
      atomic_operation_(signals(channel + "atop")) {}

Burst AddressChannel::burst() const {
  Burst burst{.start = address_,
              .id = id_,
              .beats = beats(),
              .beat_bytes = 1U << (size_ & 7),
              .type = static_cast<Burst::Type>(type_ & 3)};
  // AXI4-Lite always uses the whole bus.
  if (signals_.bus().protocol == Protocol::axi4_lite) burst.start -= burst.start % burst.beat_bytes;
  burst.address = burst.start;
  burst.beats_left = burst.beats;
  check(burst);
  check_attributes(burst);
  return burst;
}

void AddressChannel::check(const Burst& burst) const {
  const auto name = [&](const char* signal) { return signals_.name_of(channel_ + signal); };
  if (burst.beat_bytes > signals_.data_bytes()) {
    broken("size", fmt::format("{} asks for {} bytes a beat on a bus of {} bytes", name("size"),
                               burst.beat_bytes, signals_.data_bytes()));
  }
  if (burst.type == Burst::Type::reserved) {
    broken("burst type", fmt::format("{} has the reserved value 3", name("burst")));
  }
  if (burst.type == Burst::Type::fixed && burst.beats > max_beats_unless_incrementing) {
    broken("length", fmt::format("{} asks for {} beats, and a FIXED burst has at most 16",
                                 name("len"), burst.beats));
  }
  if (burst.type == Burst::Type::wrapping) {
    if (burst.beats < 2 || burst.beats > max_beats_unless_incrementing ||
        !std::has_single_bit(burst.beats)) {
      broken("length", fmt::format("{} asks for {} beats, and a WRAP burst has 2, 4, 8 or 16",
                                   name("len"), burst.beats));
    }
    if (burst.start % burst.beat_bytes != 0) {
      broken(
          "alignment",
          fmt::format("{} is {:#x}, and a WRAP burst starts at a multiple of its {} bytes a beat",
                      name("addr"), burst.start, burst.beat_bytes));
    }
  }
  const Range extent = burst.extent();
  if (extent.begin / boundary_bytes != (extent.end - 1) / boundary_bytes) {
    broken("4 KiB", fmt::format("the burst of {} bytes at {} {:#x} crosses a 4 KiB boundary",
                                extent.end - extent.begin, name("addr"), burst.start));
  }
}

void AddressChannel::check_attributes(const Burst& burst) const {
  const auto name = [&](const char* signal) { return signals_.name_of(channel_ + signal); };
  if ((cache_ & cache_modifiable) == 0 && (cache_ & cache_allocates) != 0) {
    broken("cache", fmt::format("{} has the reserved value {:#06b}: it allocates, and is not "
                                "modifiable",
                                name("cache"), cache_));
  }
  if (lock_ == reserved_lock) broken("lock", name("lock") + " has the reserved value 3");
  if (lock_ == exclusive_lock) {
    const std::uint64_t bytes = std::uint64_t{burst.beats} * burst.beat_bytes;
    if (!std::has_single_bit(bytes) || bytes > max_exclusive_bytes || burst.start % bytes != 0 ||
        burst.beats > max_exclusive_beats) {
      broken("exclusive",
             fmt::format("{} asks for an exclusive access of {} bytes at {:#x}, which must be a "
                         "power of two up to 128, aligned to that, in at most 16 beats",
                         name("lock"), bytes, burst.start));
    }
  }
  if (atomic_operation_ != 0) {
    throw FinalFinding(
        {.kind = Kind::unsupported,
         .message =
             fmt::format("{} asks for an atomic operation, which the memory lacks", name("atop"))});
  }
}

}  // namespace presil::rtl
