// Bytes at scattered addresses, such as all that a device wrote in one operation.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>

namespace presil {

inline constexpr std::uint64_t sparse_page_bytes = 4096;

// Calls visit(the page's address, the offset into it, the part) for each part within one page.
template <typename Byte, typename Visit>
void for_each_page(std::uint64_t address, std::span<Byte> bytes, Visit visit) {
  while (!bytes.empty()) {
    const std::size_t offset = address % sparse_page_bytes;
    const std::size_t count = std::min(bytes.size(), sparse_page_bytes - offset);
    visit(address - offset, offset, bytes.first(count));
    address += count;
    bytes = bytes.subspan(count);
  }
}

inline std::span<const std::byte> bytes_of_text(std::string_view text) {
  return std::as_bytes(std::span(text));
}

inline std::string_view text_of_bytes(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// As a little-endian number of any length: "0x1f".
std::string hex_of(std::string_view bytes);

class SparseBytes {
 public:
  struct Difference {
    std::uint64_t address = 0;  // of the first byte that differs, or that only one of them has
    std::optional<std::byte> left, right;
    std::uint64_t count = 0;
  };

  // A later value takes the place of an earlier one.
  void set(std::uint64_t address, std::span<const std::byte> bytes);
  void clear();

  // Of each byte's address and value, whatever their order was. Goldens store it.
  [[nodiscard]] std::uint64_t digest() const;
  [[nodiscard]] std::optional<Difference> compare(const SparseBytes& right) const;

 private:
  struct Page {
    std::array<std::byte, sparse_page_bytes> values{};
    std::array<bool, sparse_page_bytes> is_set{};

    [[nodiscard]] std::optional<std::byte> at(std::size_t offset) const {
      return is_set[offset] ? std::optional(values[offset]) : std::nullopt;
    }
    bool operator==(const Page&) const = default;
  };

  std::map<std::uint64_t, Page> pages_;
  Page* latest_ = nullptr;
  std::uint64_t latest_address_ = 0;
};

}  // namespace presil
