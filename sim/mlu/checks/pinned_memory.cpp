#include "sim/mlu/checks/pinned_memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <boost/align/align_up.hpp>

#include "models/mlu/core/memory.h"

namespace presil::mlu {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t alignment = 64;
constexpr std::size_t quarantine = 1024;  // buffers
constexpr std::size_t largest = std::size_t{1} << 46;
constexpr auto padding_byte = static_cast<std::byte>(junk_byte);

std::uintptr_t address_of(const std::byte* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

std::array<std::span<std::byte>, 2> padding_of(const PinnedMemory::Buffer& buffer) {
  const std::size_t before = buffer.begin - buffer.pages.data();
  return {buffer.pages.first(before), buffer.pages.subspan(before + buffer.bytes)};
}

}  // namespace

PinnedMemory::Buffer* PinnedMemory::allocate(std::size_t bytes) {
  if (bytes > largest) return nullptr;
  const std::size_t size = boost::alignment::align_up(bytes, page_bytes);
  void* const mapping = mmap(nullptr, size + 2 * page_bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  std::byte* const first = static_cast<std::byte*>(mapping) + page_bytes;
  // These fail near Linux's limit on mappings, and the buffer is still of use.
  mprotect(mapping, page_bytes, PROT_NONE);
  mprotect(first + size, page_bytes, PROT_NONE);
  Buffer& buffer = buffers_[address_of(first - page_bytes)];
  buffer = {first + size - boost::alignment::align_up(bytes, alignment), bytes, {first, size}};
  for (const std::span<std::byte> padding : padding_of(buffer)) {
    std::ranges::fill(padding, padding_byte);
  }
  return &buffer;
}

void PinnedMemory::release(const Buffer& buffer, Stack freed) {
  const std::uintptr_t key = address_of(buffer.pages.data() - page_bytes);
  buffers_.at(key).live = false;
  buffers_.at(key).freed = std::move(freed);
  madvise(buffer.pages.data(), buffer.pages.size(), MADV_DONTNEED);
  mprotect(buffer.pages.data(), buffer.pages.size(), PROT_NONE);
  freed_.push_back(key);
  if (freed_.size() <= quarantine) return;
  const std::span<std::byte> oldest = buffers_.at(freed_.front()).pages;
  munmap(oldest.data() - page_bytes, oldest.size() + 2 * page_bytes);
  buffers_.erase(freed_.front());
  freed_.pop_front();
}

const PinnedMemory::Buffer* PinnedMemory::find(std::uintptr_t address) const {
  const auto found = buffers_.lower_bound(address);
  if (found == buffers_.end()) return nullptr;
  const Buffer& buffer = found->second;
  return address - found->first < buffer.pages.size() + 2 * page_bytes ? &buffer : nullptr;
}

Finding PinnedMemory::describe_stray(const Buffer& buffer, std::uintptr_t address,
                                     const char* verb) {
  const auto offset = static_cast<std::int64_t>(address - address_of(buffer.begin));
  Finding finding{
      .kind = buffer.live ? Kind::out_of_bounds : Kind::use_after_free,
      .rule = "host",
      .message = fmt::format("host code {} offset {} of a pinned buffer of {} bytes{}", verb,
                             offset, buffer.bytes, buffer.live ? "" : " after cnrtFreeHost")};
  add_lifetime(finding, buffer);
  return finding;
}

std::optional<Finding> PinnedMemory::check_padding(const Buffer& buffer) {
  for (const std::span<std::byte> padding : padding_of(buffer)) {
    const auto changed =
        std::ranges::find_if(padding, [](std::byte value) { return value != padding_byte; });
    if (changed != padding.end())
      return describe_stray(buffer, address_of(&*changed), "has written");
  }
  return std::nullopt;
}

void PinnedMemory::add_lifetime(Finding& finding, const Buffer& buffer) {
  finding.others.push_back({"allocated here", buffer.allocated});
  if (!buffer.live) finding.others.push_back({"freed here", buffer.freed});
}

}  // namespace presil::mlu
