// The function of the vector unit: pure arithmetic on memory, in the host's best SIMD.
//
// A result is as if all operands were read before anything was written, except that pools go window
// by window in ascending order. Up to 128 bytes past a source may be read, and are ignored.
#pragma once

#include <cstdint>

#include "models/mlu/isa/builtin.h"
#include "models/mlu/isa/chip.h"

namespace presil::mlu {

// The vector unit works on lines of this many bytes.
inline constexpr std::int64_t line_bytes = 128;

// What __bang_select writes before the elements.
inline constexpr std::int64_t select_header_bytes = 128;

// A SIMD loop. That of a map takes whole lines only, and wraps b and c at their periods. Those of a
// sequence and of random numbers take any count; b is the seed.
using Loop = std::uint32_t (*)(const Arguments&);

// Null for a builtin that touches no data. That of a copy moves one row of segments,
// that of a half turn or a mirror reverses rows, and that of a comparison into bits packs a mask.
Loop find_loop(const Builtin& builtin, Generation generation);

// Any count, and any form of b and c. Changes `call`.
void run_map(const Builtin& builtin, Loop loop, Arguments& call);

// Points `source` at a copy of its bytes, kept until the same slot (0 to 3) is used again, if they
// overlap the destination's.
void detach(Arguments::Word& source, std::int64_t bytes, Arguments::Word dst,
            std::int64_t dst_bytes, int slot);

// A place for that many bytes, and a line more, until the same slot (0 to 3) is used again.
std::byte* scratch(int slot, std::int64_t bytes);

// How many of a mask's elements, or of its bits, from `begin` to `end` are not zero.
std::int64_t count_set(const Builtin& builtin, Arguments::Word mask, std::int64_t begin,
                       std::int64_t end);

// The least and the greatest of some numbers.
std::pair<std::uint32_t, std::uint32_t> range_of(std::span<const std::uint32_t> numbers);

// The parts of find_loop, one for each *_simd.cpp.
Loop find_map_loop(const Builtin& builtin, Generation generation);
Loop find_convert_loop(const Builtin& builtin, Generation generation);
Loop find_math_loop(const Builtin& builtin, Generation generation);
Loop find_integer_loop(const Builtin& builtin);
Loop find_reduce_loop(const Builtin& builtin, Generation generation);
Loop find_pool_loop(const Builtin& builtin, Generation generation);
Loop find_mask_loop(const Builtin& builtin);
Loop find_layout_loop(const Builtin& builtin);

// How many windows a pool has down and across.
inline std::int64_t pooled_height(const Arguments& x) { return (x.height - x.kh) / x.stride_h + 1; }
inline std::int64_t pooled_width(const Arguments& x) { return (x.width - x.kw) / x.stride_w + 1; }

}  // namespace presil::mlu
