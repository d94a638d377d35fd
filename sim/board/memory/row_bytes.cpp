#include "sim/board/memory/row_bytes.h"

#include <array>
#include <cstring>

namespace presil::fpga {
namespace {

constexpr std::uint64_t widest_masked = 128;  // pitch
constexpr std::uint64_t rows_in_mask = 64;    // so that it is whole vectors

// Calls masked(part, its mask) for some parts, and plain(run) for the rows in the others.
template <typename Masked, typename Plain>
void sweep(const Strided& rows, Range within, Masked masked, Plain plain) {
  within = within & rows.extent;
  const std::uint64_t period = rows_in_mask * rows.pitch;
  if (!rows.dense() && rows.pitch <= widest_masked && within.size() >= 4 * period) {
    std::array<std::byte, rows_in_mask * widest_masked> mask{};
    rows.for_each({within.begin, within.begin + period}, [&](Range run) {
      std::memset(&mask[run.begin - within.begin], 0xFF, run.size());
    });
    for (; within.size() >= period; within.begin += period) {
      masked(Range{within.begin, within.begin + period}, mask.data());
    }
  }
  rows.for_each(within, plain);
}

[[gnu::target_clones("avx2", "default")]] bool differ(const std::byte* left, const std::byte* right,
                                                      const std::byte* mask, std::size_t count) {
  std::byte differences{};
  for (std::size_t i = 0; i < count; ++i) differences |= (left[i] ^ right[i]) & mask[i];
  return differences != std::byte{};
}

[[gnu::target_clones("avx2", "default")]] void blend(std::byte* __restrict to,
                                                     const std::byte* from, const std::byte* mask,
                                                     std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) to[i] ^= (to[i] ^ from[i]) & mask[i];
}

}  // namespace

bool same_rows(const Strided& rows, Range within, const std::byte* left, const std::byte* right) {
  bool same = true;
  sweep(
      rows, within,
      [&](Range part, const std::byte* mask) {
        same = same && !differ(left + part.begin, right + part.begin, mask, part.size());
      },
      [&](Range run) {
        same = same && std::memcmp(left + run.begin, right + run.begin, run.size()) == 0;
      });
  return same;
}

void copy_rows(const Strided& rows, Range within, std::byte* to, const std::byte* from) {
  sweep(
      rows, within,
      [&](Range part, const std::byte* mask) {
        blend(to + part.begin, from + part.begin, mask, part.size());
      },
      [&](Range run) { std::memcpy(to + run.begin, from + run.begin, run.size()); });
}

}  // namespace presil::fpga
