#include "sim/board/processes/address_space.h"

#include <sys/mman.h>

#include <csignal>
#include <utility>

namespace presil::fpga {
namespace {

using ActionKind = link::Action::Kind;

constexpr int read_write = PROT_READ | PROT_WRITE;
constexpr Range everything{0, ~0ULL};

// The processor can read whatever it can write.
int effective(int protection) {
  return (protection & PROT_WRITE) != 0 ? read_write : protection & PROT_READ;
}

int protection_under(Guard guard) {
  if (guard == Guard::open) return read_write;
  return guard == Guard::read_only ? PROT_READ : PROT_NONE;
}

Range with_slack(const Mapping& mapping, Range pages) {
  if (pages.end == mapping.pages.end) pages.end += mapping.slack_bytes;
  return pages;
}

}  // namespace

void AddressSpace::place_arena(std::uint64_t address, const link::Arena& arena) {
  protections_.place_arena(range_at(address, arena.bytes), arena);
  window_bytes_ = arena.window_bytes;
  windows_ = RangeAllocator({0, window_bytes_});
}

void AddressSpace::start_in_child(bool is_exact) {
  for (const Syscall& syscall : std::exchange(syscalls_, {})) {
    changed_.push_back(syscall.range.pages());
  }
  if (is_exact || arena().empty()) return;
  protections_.close_arena(must_close_one_by_one());
  changed_.push_back(everything);
}

void AddressSpace::clear() {
  AddressSpace empty;
  empty.protections_ = std::move(protections_);
  empty.protections_.clear();
  empty.window_bytes_ = window_bytes_;
  empty.windows_ = RangeAllocator({0, window_bytes_});
  *this = std::move(empty);
}

std::vector<Buffer*> AddressSpace::all_buffers() const {
  std::vector<Buffer*> all;
  all.reserve(held_.size());
  for (const auto& [key, held] : held_) all.push_back(held.buffer);
  std::ranges::sort(all, {}, [](const Buffer* buffer) { return buffer->allocation().number; });
  return all;
}

const Mapping* AddressSpace::find(std::uint64_t address) const {
  const auto after = mappings_.upper_bound(address);
  if (after == mappings_.begin()) return nullptr;
  const Mapping& mapping = std::prev(after)->second;
  return holds(mapping.pages, address) ? &mapping : nullptr;
}

std::vector<const Mapping*> AddressSpace::within(Range range) const {
  std::vector<const Mapping*> found;
  auto entry = mappings_.upper_bound(range.begin);
  if (entry != mappings_.begin()) --entry;
  for (; entry != mappings_.end() && entry->first < range.end; ++entry) {
    if (!(entry->second.pages & range).empty()) found.push_back(&entry->second);
  }
  return found;
}

bool AddressSpace::owns(Range range) const {
  const Range in_arena = range & arena();
  if (!in_arena.empty() && !boost::icl::contains(programs_own_, interval_of(in_arena))) return true;
  return !within(range).empty();
}

bool AddressSpace::is_in_use(Range range) const {
  return !within(range).empty() || overlaps(programs_own_, range);
}

void AddressSpace::add_action(ActionKind kind, Range range, std::uint64_t value) {
  if (range.empty()) return;
  add_action({.kind = kind, .address = range.begin, .length = range.size(), .value = value});
}

// The mapping is new, or has a new protection.
void AddressSpace::announce(const Mapping& mapping) {
  if (mapping.buffer != nullptr) return changed_.push_back(mapping.pages);
  add_action(ActionKind::remove_window, mapping.pages);
  if (mapping.permits(PROT_READ)) {
    add_action(ActionKind::add_window, mapping.pages, mapping.protection);
  }
}

void AddressSpace::give_up_slots_at(Range pages) {
  lost_slots_.add(interval_of(rebased(pages & arena(), arena().begin, 0)));
}

std::uint64_t AddressSpace::map(Mapping mapping, Range offsets, std::uint64_t fixed, bool is_new) {
  const std::uint64_t bytes = offsets.pages().size();
  const bool is_in_own_slot = is_new && fixed == 0;
  const Range slot = mapping.buffer != nullptr ? mapping.buffer->allocation().slot : Range();
  std::uint64_t address = is_in_own_slot ? arena().begin + slot.begin : fixed;
  if (address == 0) {
    const std::uint64_t alignment =
        bytes >= link::huge_page_bytes ? link::huge_page_bytes : page_bytes;
    const std::optional<Range> window = windows_.take(bytes, alignment, true, lost_slots_);
    if (!window) return 0;
    address = arena().begin + window->begin;
  }
  mapping.protection = effective(mapping.protection);
  mapping.base = address - offsets.begin;
  mapping.pages = range_at(address, bytes);
  mapping.slack_bytes = is_in_own_slot ? slot.size() - bytes : 0;
  programs_own_.subtract(interval_of(mapping.pages));
  if (mapping.buffer != nullptr && !is_in_own_slot) {
    add_action(ActionKind::alias, mapping.pages, arena().begin + slot.begin + offsets.begin);
    has_aliases_ = true;
  } else if (fixed != 0) {
    add_action(ActionKind::alias, mapping.pages, arena().begin);  // any pages will do
    add_action(ActionKind::protect, mapping.pages, PROT_NONE);
  }
  mappings_[address] = mapping;
  announce(mapping);
  if (mapping.buffer != nullptr) {
    ++held_.try_emplace(mapping.buffer, Held{mapping.buffer}).first->second.pieces[mapping.base];
    buffers_.add(with_slack(mapping, mapping.pages), mapping.base, *mapping.buffer);
    actions();  // which opens the pages first
    if (is_new) add_action(ActionKind::populate, mapping.pages);
  }
  return address;
}

void AddressSpace::give_back_window(Range addresses) {
  const Range window =
      rebased(addresses & range_at(arena().begin, window_bytes_), arena().begin, 0);
  if (!window.empty() && !overlaps(lost_slots_, window)) windows_.give_back(window);
}

void AddressSpace::split_at(std::uint64_t address) {
  const Mapping* found = find(address);
  if (found == nullptr || found->pages.begin == address) return;
  Mapping& first = mappings_.at(found->pages.begin);
  Mapping& second = mappings_[address] = first;
  second.pages.begin = address;
  first.pages.end = address;
  first.slack_bytes = 0;
  if (first.buffer != nullptr) ++held_.at(first.buffer).pieces.at(first.base);
}

// Gives the mappings in the range, after cutting those that reach beyond it.
std::vector<const Mapping*> AddressSpace::cut_out(Range pages) {
  split_at(pages.begin);
  split_at(pages.end);
  return within(pages);
}

std::vector<Buffer*> AddressSpace::unmap(Range pages, link::Unmapping how, const Origin& origin) {
  std::vector<Buffer*> gone;
  for (const Mapping* found : cut_out(pages)) {
    const Mapping mapping = mappings_.extract(found->pages.begin).mapped();
    const Range addresses = with_slack(mapping, mapping.pages);
    give_back_window(addresses);
    if (mapping.buffer == nullptr) {
      add_action(ActionKind::remove_window, addresses);
      continue;
    }
    protections_.set(addresses, PROT_NONE);
    buffers_.remove(addresses, origin);
    auto& pieces = held_.at(mapping.buffer).pieces;
    if (--pieces.at(mapping.base) == 0) pieces.erase(mapping.base);
    if (!pieces.empty()) continue;
    held_.erase(mapping.buffer);
    gone.push_back(mapping.buffer);
  }
  if (how == link::Unmapping::by_mapping_over) {
    give_up_slots_at(pages);
    programs_own_.add(interval_of(pages & arena()));
    return gone;
  }
  // The arena keeps its addresses, or the kernel would put other things among the buffers.
  const IntervalSet own_pages = programs_own_ & interval_of(pages);
  for (const Interval& own : own_pages) add_action(ActionKind::protect, range_of(own), PROT_NONE);
  programs_own_ -= own_pages;
  add_action(ActionKind::release, pages & Range{0, arena().begin});
  add_action(ActionKind::release, pages & Range{arena().end, everything.end});
  return gone;
}

void AddressSpace::protect(Range pages, int protection) {
  for (const Mapping* found : cut_out(pages)) {
    Mapping& mapping = mappings_.at(found->pages.begin);
    mapping.protection = effective(protection);
    announce(mapping);
  }
}

bool AddressSpace::is_open(Range range, int protection) const {
  return protections_.allow(range.pages(), protection);
}

void AddressSpace::open_for_syscall(pid_t thread, Range range, int protection) {
  syscalls_.push_back({thread, range, effective(protection)});
  changed_.push_back(range.pages());
}

void AddressSpace::close_after_syscall(pid_t thread, Range range) {
  std::erase_if(syscalls_,
                [&](const Syscall& it) { return it.thread == thread && it.range == range; });
  changed_.push_back(range.pages());
}

void AddressSpace::guards_changed(const Buffer& buffer, Range offsets) {
  const auto found = held_.find(&buffer);
  if (found == held_.end()) return;
  for (const auto& [base, count] : found->second.pieces)
    changed_.push_back(rebased(offsets, 0, base));
}

void AddressSpace::reopen_if_closed(std::uint64_t address, int protection) {
  if (is_open(range_at(address, 1), protection)) return;
  const std::uint64_t begin = address / link::huge_page_bytes * link::huge_page_bytes;
  changed_.push_back(range_at(begin, link::huge_page_bytes) & find(address)->pages);
}

// Pages that a system call is using get what it needs, too.
void AddressSpace::apply(Range pages, int protection, std::span<const Syscall> syscalls) {
  if (pages.empty()) return;
  if (syscalls.empty()) return protections_.set(pages, protection);
  const Syscall& first = syscalls.front();
  const Range used = first.range.pages();
  apply(pages & Range{0, used.begin}, protection, syscalls.subspan(1));
  apply(pages & used, protection | first.protection, syscalls.subspan(1));
  apply(pages & Range{used.end, everything.end}, protection, syscalls.subspan(1));
}

void AddressSpace::update(const Mapping& mapping, Range range) {
  const Range offsets = rebased(range & mapping.pages, mapping.base, 0);
  mapping.buffer->guards().for_each(offsets, [&](Range part, Guard guard) {
    const Range pages = with_slack(mapping, rebased(part, 0, mapping.base));
    apply(pages, mapping.protection & protection_under(guard), syscalls_);
  });
}

std::deque<link::Action>& AddressSpace::actions() {
  if (changed_.empty()) return protections_.actions;
  // A thread that was cancelled in a system call never says that it has ended.
  for (const Syscall& syscall : std::vector(syscalls_)) {
    if (kill(syscall.thread, 0) != 0) close_after_syscall(syscall.thread, syscall.range);
  }
  if (protections_.are_too_many()) {
    protections_.close_arena(must_close_one_by_one());
    for (const Syscall& syscall : syscalls_) changed_.push_back(syscall.range.pages());
  }
  for (const Range range : changed_) {
    for (const Mapping* mapping : within(range)) {
      if (mapping->buffer != nullptr) update(*mapping, range);
    }
  }
  changed_.clear();
  return protections_.actions;
}

}  // namespace presil::fpga
