// A number for each byte of the chip's memories, kept by range.
//
// It is a radix tree over pages, lines of 64 bytes, words and bytes. An entry whose bytes all have
// the same number is a leaf, so a range costs memory only at its ends, and time by the page. Every
// byte starts at 0.
#pragma once

#include <algorithm>
#include <array>
#include <boost/align/align_down.hpp>
#include <boost/align/align_up.hpp>
#include <cstdint>
#include <utility>
#include <vector>

namespace presil::mlu {

class Shadow {
 public:
  using Value = std::uint32_t;
  using Address = std::uintptr_t;
  static constexpr Value mixed = 1U << 31;  // every number is below this

  // Covers `bytes` from `begin`, which starts a page. No other address may be given. Only one that
  // lists its pages has rename() and clear(), and it must never change a number back to 0.
  Shadow(Address begin, std::uint64_t bytes, bool lists_pages);
  ~Shadow();
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;

  // Calls change(number, begin, end) for runs of equal numbers in ascending order, and gives them
  // the number that it returns. A run may come in several parts.
  template <typename Change>
  void update(Address begin, Address end, Change change) {
    walk<0>(pages_, begin, end, change);
  }
  template <typename Visit>
  void visit(Address begin, Address end, Visit visit) {
    update(begin, end, [&](Value value, Address from, Address to) {
      visit(value, from, to);
      return value;
    });
  }
  void assign(Address begin, Address end, Value value) {
    update(begin, end, [=](Value, Address, Address) { return value; });
  }

  // The bitwise or of the range's numbers.
  [[nodiscard]] Value bits(Address begin, Address end) const {
    return gather<0>(pages_, begin, end);
  }

  // Calls visit(bits, begin, end) for runs of whole pages' bytes whose numbers agree in the bits of
  // the mask. That is far quicker than visit() where the numbers differ in their other bits.
  template <typename Visit>
  void visit_bits(Address begin, Address end, Value mask, Visit visit) const {
    for (; begin < end; begin += span<0>)
      visit_entry<0>(pages_[index<0>(begin)], begin, mask, visit);
  }
  // Whole pages, in the order of their first use.
  [[nodiscard]] const auto& used_ranges() const { return used_; }

  // Where 1, 2, 4 or 8 aligned bytes have their number.
  template <unsigned bytes>
  struct Leaf {
    Value value;  // from `mixed` up if they differ
    Value* own;   // null if they share it with other bytes

    void set(Value number) const {
      own[0] = number;
      if constexpr (bytes == 2 || bytes == 8) own[1] = number;
    }
  };
  template <unsigned bytes>
  [[nodiscard, gnu::always_inline]] Leaf<bytes> leaf(Address at) const {
    Value value = pages_[index<0>(at)];
    if (value < mixed) return {value, nullptr};
    value = children(value)[index<1>(at)];
    if (value < mixed) return {value, nullptr};
    Value* entry = children(value) + index<2>(at);
    if constexpr (bytes < 4) {
      if (*entry < mixed) return {*entry, nullptr};
      entry = children(*entry) + index<3>(at);
    }
    return {(bytes == 2 || bytes == 8) && entry[0] != entry[1] ? mixed : *entry, entry};
  }
  // Whether the address's whole page is 0.
  [[nodiscard]] bool is_unused(Address at) const { return pages_[index<0>(at)] == 0; }
  // Gives a leaf's bytes a place of their own. Their page must be in use.
  template <unsigned bytes>
  Leaf<bytes> part(Address at) {
    Value* entry = open<1>(*open<0>(pages_[index<0>(at)], at), at);
    if constexpr (bytes < 4) entry = open<2>(*entry, at);
    return {*entry, entry};
  }

  // Gives each number but 0 a new one.
  template <typename Rename>
  void rename(Rename rename) {
    for (const auto& [begin, end] : used_) {
      update(begin, end, [&](Value old, Address, Address) { return old == 0 ? 0 : rename(old); });
    }
  }
  void clear();

  [[nodiscard]] std::uint64_t entries() const { return taken_ + used_pages_; }

 private:
  static constexpr int levels = 4;
  static constexpr std::array<unsigned, levels> shifts{12, 6, 2, 0};
  static constexpr std::uint64_t node_unit = 4;  // entries; a branch counts in these

  template <int level>
  static constexpr Address span = Address{1} << shifts[level];
  template <int level>
  static constexpr std::size_t width = span<level - 1> / span<level>;
  template <int level>
  static std::size_t index(Address at) {
    if constexpr (level == 0) {
      return at >> shifts[0];
    } else {
      return at >> shifts[level] & (width<level> - 1);
    }
  }
  [[nodiscard]] Value* children(Value branch) const {
    return nodes_ + (branch - mixed) * node_unit;
  }

  void note_use(Address begin, Address end);
  Value grow(std::size_t width);

  template <int level>
  Value split(Value value) {
    Value branch = unused_[level];
    if (branch != 0) {
      unused_[level] = *children(branch);
    } else {
      branch = grow(width<level>);
    }
    std::fill_n(children(branch), width<level>, value);
    return branch;
  }

  // The entry below this one that has the address; a leaf is split first.
  template <int level>
  [[gnu::always_inline]] Value* open(Value& entry, Address at) {
    if (entry < mixed) [[unlikely]]
      entry = split<level + 1>(entry);
    return children(entry) + index<level + 1>(at);
  }

  template <int level>
  void join(Value& entry) {
    Value* const below = children(entry);
    if (below[0] != below[width<level + 1> - 1] || below[0] >= mixed) return;
    Value differ = 0;
    for (std::size_t i = 0; i < width<level + 1>; ++i) differ |= below[i] ^ below[0];
    if (differ != 0) return;
    const Value branch = std::exchange(entry, below[0]);
    below[0] = std::exchange(unused_[level + 1], branch);
  }

  // The range is of leaves, from `entry` on.
  template <int level>
  void fill(Value* entry, Address begin, Address end, Value value) {
    if constexpr (level < levels - 1) {
      if (const Address head = std::min(end, boost::alignment::align_up(begin, span<level>));
          head != begin) {
        fill<level + 1>(open<level>(*entry++, begin), begin, head, value);
        begin = head;
      }
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (Address left = (end - begin) / span<level>; left != 0; --left) *entry++ = value;
    if constexpr (level < levels - 1) {
      if (const Address tail = boost::alignment::align_down(end, span<level>);
          tail != end && begin != end) {
        fill<level + 1>(open<level>(*entry, tail), tail, end, value);
      }
    }
  }

  template <int level, typename Change>
  void walk(Value* entries, Address begin, Address end, Change& change) {
    for (Value* entry = entries + index<level>(begin); begin < end;) {
      const Value old = *entry;
      Address next = (begin | (span<level> - 1)) + 1;
      Value* last = entry;
      if (old < mixed) {
        for (; next < end && last[1] == old; next += span<level>) ++last;
        const Address stop = std::min(next, end);
        if (const Value value = change(old, begin, stop); value != old) {
          if (level == 0 && old == 0) note_use(begin, stop);
          fill<level>(entry, begin, stop, value);
        }
      } else if constexpr (level < levels - 1) {
        walk<level + 1>(children(old), begin, std::min(next, end), change);
        if (next <= end) join<level>(*entry);
      }
      entry = last + 1;
      begin = next;
    }
  }

  template <int level, typename Visit>
  void visit_entry(Value entry, Address begin, Value mask, Visit& visit) const {
    if constexpr (level < levels - 1) {
      if (entry >= mixed) {
        const Value* const below = children(entry);
        Value differ = below[0] & mixed;
        for (std::size_t i = 0; i < width<level + 1>; ++i) differ |= below[i] ^ below[0];
        if ((differ & (mask | mixed)) == 0)
          return visit(below[0] & mask, begin, begin + span<level>);
        // The nodes lie in the order of their first use, which the host's cache cannot foresee.
        for (std::size_t i = 0; i < width<level + 1>; ++i) {
          if (below[i] >= mixed) __builtin_prefetch(children(below[i]));
        }
        for (std::size_t i = 0; i < width<level + 1>; ++i) {
          visit_entry<level + 1>(below[i], begin + i * span<level + 1>, mask, visit);
        }
        return;
      }
    }
    visit(entry & mask, begin, begin + span<level>);
  }

  template <int level>
  [[gnu::always_inline]] Value gather(const Value* entries, Address begin, Address end) const {
    const Value* const first = entries + index<level>(begin);
    const Value* const last = entries + index<level>(end - 1);
    Value found = 0;
    if (last - first >= 8) {
      for (const Value* entry = first; entry <= last; ++entry) found |= *entry;
      if (found < mixed) return found;
      found = 0;
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (const Value* entry = first; entry <= last; ++entry) {
      Value value = *entry;
      if constexpr (level < levels - 1) {
        if (value >= mixed) {
          const Address start =
              boost::alignment::align_down(begin, span<level>) + (entry - first) * span<level>;
          value = gather<level + 1>(children(value), std::max(begin, start),
                                    std::min(end, start + span<level>));
        }
      }
      found |= value;
    }
    return found;
  }

  Value* pages_;  // indexed by the address itself
  Value* nodes_;
  std::uint64_t mapped_bytes_;
  bool lists_pages_;
  std::uint64_t taken_ = 0;                        // entries of nodes_
  std::array<Value, levels> unused_{};             // a list of free nodes for each level
  std::vector<std::pair<Address, Address>> used_;  // the pages that have been other than 0
  std::uint64_t used_pages_ = 0;
};

}  // namespace presil::mlu
