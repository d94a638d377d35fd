#include "sim/board/soc/platform/memory_changes.h"

#include <cstring>

namespace presil::soc_board {
namespace {

// A run goes on over fewer equal bytes than this.
constexpr std::size_t min_gap_bytes = 8;

}  // namespace

void MemoryChanges::note(std::uint64_t address, std::span<const std::byte> bytes) {
  for_each_page(address, bytes, [&](std::uint64_t page, std::size_t offset, auto part) {
    std::ranges::copy(part, pages_[page].begin() + offset);
  });
}

void MemoryChanges::find(std::uint64_t address, std::span<const std::byte> bytes,
                         const Visit& visit) {
  static const Page zeros{};
  for_each_page(address, bytes, [&](std::uint64_t page, std::size_t offset, auto now) {
    const auto found = pages_.find(page);
    const std::byte* const known = &(found != pages_.end() ? found->second : zeros)[offset];
    if (std::memcmp(known, now.data(), now.size()) == 0) return;
    for (std::size_t first = 0; first < now.size(); ++first) {
      if (now[first] == known[first]) continue;
      std::size_t last = first;
      for (std::size_t i = first + 1; i < now.size() && i - last <= min_gap_bytes; ++i) {
        if (now[i] != known[i]) last = i;
      }
      visit(page + offset + first, now.subspan(first, last + 1 - first));
      first = last;
    }
    note(page + offset, now);
  });
}

}  // namespace presil::soc_board
