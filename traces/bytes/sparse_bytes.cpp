#include "traces/bytes/sparse_bytes.h"

#include <fmt/core.h>

#include <set>

#include "traces/events/hash.h"

namespace presil {

std::string hex_of(std::string_view bytes) {
  std::string digits;
  for (const char byte : bytes)
    digits.insert(0, fmt::format("{:02x}", static_cast<std::uint8_t>(byte)));
  digits.erase(0, digits.find_first_not_of('0'));
  return "0x" + (digits.empty() ? "0" : digits);
}

void SparseBytes::set(std::uint64_t address, std::span<const std::byte> bytes) {
  for_each_page(address, bytes, [&](std::uint64_t page, std::size_t offset, auto part) {
    if (latest_ == nullptr || latest_address_ != page) {
      latest_ = &pages_[page];
      latest_address_ = page;
    }
    std::ranges::copy(part, latest_->values.begin() + offset);
    std::fill_n(latest_->is_set.begin() + offset, part.size(), true);
  });
}

void SparseBytes::clear() {
  pages_.clear();
  latest_ = nullptr;
}

std::uint64_t SparseBytes::digest() const {
  std::uint64_t digest = 0;
  for (const auto& [address, page] : pages_) {
    digest = hash_bytes(&page, sizeof page, hash_next(digest, address));
  }
  return digest;
}

std::optional<SparseBytes::Difference> SparseBytes::compare(const SparseBytes& right) const {
  static const Page empty;
  const auto page_of = [](const SparseBytes& side, std::uint64_t address) -> const Page& {
    const auto found = side.pages_.find(address);
    return found != side.pages_.end() ? found->second : empty;
  };
  std::set<std::uint64_t> addresses;
  for (const SparseBytes* side : {this, &right}) {
    for (const auto& [address, page] : side->pages_) addresses.insert(address);
  }
  std::optional<Difference> found;
  for (const std::uint64_t address : addresses) {
    const Page& one = page_of(*this, address);
    const Page& other = page_of(right, address);
    if (one == other) continue;
    for (std::size_t i = 0; i < sparse_page_bytes; ++i) {
      if (one.at(i) == other.at(i)) continue;
      if (!found) found = Difference{address + i, one.at(i), other.at(i)};
      ++found->count;
    }
  }
  return found;
}

}  // namespace presil
