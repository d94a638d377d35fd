#include "sim/mlu/checks/shadow.h"

#include <boost/align/align_up.hpp>

#include <sys/mman.h>

#include "models/mlu/core/memory.h"
#include "models/mlu/core/observer.h"

namespace presil::mlu {
namespace {

constexpr std::uint64_t node_entries = std::uint64_t{1} << 33;
constexpr std::uint64_t first_small_pages = 1 << 18;  // entries
constexpr std::uint64_t kept_bytes = 64 << 20;        // of nodes, from one launch to the next

}  // namespace

Shadow::Shadow(Address begin, std::uint64_t bytes, bool lists_pages)
    : mapped_bytes_((node_entries + index<0>(bytes)) * sizeof(Value)), lists_pages_(lists_pages) {
  nodes_ = reinterpret_cast<Value*>(reserve(mapped_bytes_));
  madvise(nodes_ + first_small_pages, (node_entries - first_small_pages) * sizeof(Value),
          MADV_HUGEPAGE);
  pages_ = reinterpret_cast<Value*>(reinterpret_cast<Address>(nodes_ + node_entries) -
                                    index<0>(begin) * sizeof(Value));
}

Shadow::~Shadow() { munmap(nodes_, mapped_bytes_); }

void Shadow::clear() {
  for (const auto& [begin, end] : used_) {
    std::fill(pages_ + index<0>(begin), pages_ + index<0>(end), 0);
  }
  if (const std::uint64_t bytes = taken_ * sizeof(Value); bytes > kept_bytes) {
    madvise(reinterpret_cast<std::byte*>(nodes_) + kept_bytes, bytes - kept_bytes, MADV_DONTNEED);
  }
  used_.clear();
  unused_ = {};
  taken_ = used_pages_ = 0;
}

void Shadow::note_use(Address begin, Address end) {
  if (!lists_pages_) return;
  begin &= -span<0>;
  end = boost::alignment::align_up(end, span<0>);
  used_pages_ += index<0>(end - begin);
  if (!used_.empty() && used_.back().second == begin) {
    used_.back().second = end;
  } else {
    used_.emplace_back(begin, end);
  }
}

Shadow::Value Shadow::grow(std::size_t width) {
  if (taken_ + width > node_entries) {
    throw FinalFinding({.kind = Kind::unsupported,
                        .message = "the checks need more than 32 GiB",
                        .fix = "run with --check off"});
  }
  return mixed + std::exchange(taken_, taken_ + width) / node_unit;
}

}  // namespace presil::mlu
