// A recording's layout, which docs/recordings.md describes. Numbers are little-endian.
#pragma once

#include <cstdint>
#include <string_view>

#include "traces/events/codec.h"
#include "traces/events/hash.h"

namespace presil::recording {

inline constexpr std::string_view magic = "presil-rec\r\n";
inline constexpr std::uint32_t format_version = 1;

// Each record's bytes continue one zstd stream, and unpack to whole events.
struct RecordHeader {
  std::uint32_t bytes;
  std::uint32_t checksum;
};

inline constexpr std::size_t max_unpacked_bytes = 2 * event::max_event_bytes;
inline constexpr std::size_t max_packed_bytes = 2 * max_unpacked_bytes;
inline constexpr int window_log = 20;

// The record's place has a part in it, so that one that is lost or repeated shows.
inline std::uint32_t checksum_of(std::string_view packed, std::uint64_t index) {
  return static_cast<std::uint32_t>(hash_bytes(packed.data(), packed.size(), index));
}

}  // namespace presil::recording
