#include "sim/board/soc/platform/read_digest.h"

#include <utility>

#include "traces/events/hash.h"

namespace presil::soc_board {

void ReadDigest::on_read(std::uint64_t offset, const std::string& value) {
  has_new_reads_ = true;
  const auto [found, is_new] = registers_.try_emplace(offset, Register{value});
  Register& it = found->second;
  it.counts = true;
  if (is_new) return;
  if (value == it.value) {
    it.has_repeated_first |= it.changes == 0;
    return;
  }
  it.earlier = hash_bytes(it.value.data(), it.value.size(), it.earlier);
  it.value = value;
  ++it.changes;
}

void ReadDigest::forget_reads() {
  has_new_reads_ = false;
  for (auto& [offset, it] : registers_) {
    it.is_polled = true;
    it.counts = false;
  }
}

void ReadDigest::on_write() {
  for (const auto& [offset, it] : std::exchange(registers_, {})) {
    if (!it.counts) continue;
    const bool is_poll = it.is_polled || (it.changes == 1 && it.has_repeated_first);
    const std::uint64_t values =
        hash_bytes(it.value.data(), it.value.size(), is_poll ? 0 : it.earlier);
    digest_ = hash_next(hash_next(digest_, offset), values);
  }
}

std::uint64_t ReadDigest::take() {
  on_write();
  return std::exchange(digest_, 0);
}

}  // namespace presil::soc_board
