#include "sim/rtl/bus/burst.h"

#include <fmt/core.h>

#include <bit>

#include "models/base/finding.h"
#include "sim/rtl/bus/handshake.h"

namespace presil::rtl {
namespace {

constexpr std::uint64_t boundary_bytes = 4096;
constexpr std::uint32_t max_beats_unless_incrementing = 16;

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
      atomic_operation_(signals(channel + "atop")) {}

Burst AddressChannel::burst() const {
  Burst burst{.start = address_,
              .id = id_,
              .beats = static_cast<std::uint32_t>(length_ & 0xFF) + 1,
              .beat_bytes = 1U << (size_ & 7),
              .type = static_cast<Burst::Type>(type_ & 3)};
  // AXI4-Lite always uses the whole bus.
  if (signals_.bus().protocol == Protocol::axi4_lite) burst.start -= burst.start % burst.beat_bytes;
  burst.address = burst.start;
  burst.beats_left = burst.beats;
  check(burst);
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
  if (atomic_operation_ != 0) {
    throw FinalFinding(
        {.kind = Kind::unsupported,
         .message =
             fmt::format("{} asks for an atomic operation, which the memory lacks", name("atop"))});
  }
}

}  // namespace presil::rtl
