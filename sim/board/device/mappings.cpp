#include "sim/board/device/mappings.h"

#include <sys/mman.h>

#include <cerrno>

#include "models/fpga/register_map.h"

namespace presil::fpga {
namespace {

constexpr std::int64_t register_page_offset = 0x8000'0000;

}  // namespace

Mappings::Mappings(Board& board) : board_(board) {
  board.caller().host().low = board.buffers().arena().begin;
  board.caller().host().high = board.buffers().arena().end;
}

void Mappings::cover(Range range) {
  bridge::Host& host = board_.caller().host();
  host.low = std::min(host.low.load(), range.begin);
  host.high = std::max(host.high.load(), range.end);
}

long Mappings::refuse(bridge::Node node, const bridge::Mapping& mapping) {
  const bool kd = board_.params().interface == Interface::kd;
  board_.caller().report(
      {.kind = Kind::bad_address,
       .rule = "mmap",
       .message = fmt::format("board {} has nothing to map for {} bytes at offset {:#x} of /dev/{}",
                              board_.params().name, mapping.length, mapping.offset,
                              bridge::node_names[static_cast<std::size_t>(node)]),
       .fix = kd ? "map buffers at offset 0; a driver that maps registers needs --board v1, v2 or "
                   "v2-int8"
                 : "map 4096 bytes of fpgadrv0 at 0x80000000 and buffers of fpgamem0 at "
                   "0x20000000; the KD driver needs --board kd"});
  return -EINVAL;
}

long Mappings::map(bridge::Node node, const bridge::Mapping& mapping) {
  board_.pass(board_.params().ioctl_ns);
  const bool exclusive = (mapping.flags & MAP_FIXED_NOREPLACE) != 0;
  const std::uintptr_t fixed = exclusive || (mapping.flags & MAP_FIXED) != 0 ? mapping.address : 0;
  if (mapping.length == 0 || fixed % page_bytes != 0) return -EINVAL;
  const bool kd = board_.params().interface == Interface::kd;
  const bool registers = !kd && node == bridge::Node::driver;
  const std::int64_t memory_offset = kd ? 0 : memory_base;
  if (mapping.offset != (registers ? register_page_offset : memory_offset) ||
      (registers && mapping.length > register_page_bytes)) {
    return refuse(node, mapping);
  }
  if (fixed != 0 && mapping.length <= board_.params().memory_bytes) {
    const Range place = Range{fixed, fixed + mapping.length}.pages();
    const bool in_arena = (place & board_.buffers().arena()) == place;
    if (exclusive && !in_arena &&
        mmap(reinterpret_cast<void*>(fixed), place.size(), PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == MAP_FAILED) {
      return -errno;
    }
    if (exclusive && (is_register_page(fixed) || !board_.buffers().within(place).empty())) {
      return -EEXIST;
    }
    unmap(place);
  }

  std::optional<Range> mapped;
  if (registers) {
    mapped = board_.buffers().reserve(page_bytes, fixed);
    if (mapped) register_pages_.push_back(mapped->begin);
    board_.log().call([] { return "mmap  the registers"; });
  } else {
    const Buffer* buffer = board_.allocate(mapping.length, fixed);
    if (buffer != nullptr) mapped = buffer->allocation().mapped;
    board_.log().call([&] {
      return buffer == nullptr ? fmt::format("mmap  {} bytes: out of memory", mapping.length)
                               : fmt::format("mmap  {} at {:#x}", buffer->allocation().name(),
                                             buffer->allocation().physical.begin);
    });
  }
  if (!mapped) return -ENOMEM;
  cover(*mapped);
  return static_cast<long>(mapped->begin);
}

bool Mappings::owns(Range range) const {
  const auto inside = [&](std::uintptr_t page) { return page - range.begin < range.size(); };
  return !(range & board_.buffers().arena()).empty() || !board_.buffers().within(range).empty() ||
         std::ranges::any_of(register_pages_, inside);
}

long Mappings::unmap(Range range) {
  if (range.empty() || range.begin % page_bytes != 0) return -EINVAL;
  range = range.pages();
  std::erase_if(register_pages_, [&](std::uintptr_t page) {
    if (page - range.begin >= range.size()) return false;
    board_.log().call([] { return "munmap the registers"; });
    board_.buffers().release({page, page + page_bytes});
    return true;
  });
  // A buffer lives until the last of its pages is unmapped.
  for (Buffer* buffer : board_.buffers().within(range)) {
    const Allocation& allocation = buffer->allocation();
    const Range pages{allocation.mapped.begin, allocation.mapped.begin + buffer->all().size()};
    IntervalSet& left =
        partly_unmapped_.try_emplace(allocation.number, interval_of(pages)).first->second;
    if (!left.subtract(interval_of(range)).empty()) continue;
    partly_unmapped_.erase(allocation.number);
    board_.log().call([&] { return "munmap " + allocation.name(); });
    board_.free(*buffer);
  }
  board_.pass(board_.params().ioctl_ns);
  // Beside a mapping that the program placed itself, the range may hold its other mappings.
  const Range arena = board_.buffers().arena();
  if ((range & arena).empty() && !owns(range))
    munmap(reinterpret_cast<void*>(range.begin), range.size());
  return 0;
}

}  // namespace presil::fpga
