// The pages that the program sees of one buffer, and their protection.
#pragma once

#include <sys/mman.h>

#include <boost/icl/interval_map.hpp>
#include <cstddef>

#include "sim/board/memory/intervals.h"

namespace presil::fpga {

enum class Guard { open, read_only, closed };

// Shared by the buffers of a process.
struct GuardBudget {
  std::size_t ranges = 0;       // protected ranges, each a mapping or two of the kernel's
  const char* single_threaded;  // nonzero while the program has never had a second thread
};

// All ranges are offsets of whole pages.
class GuardedPages {
 public:
  // `used_bytes` is rounded to pages; the slack up to `mapped_bytes` goes with the last of them.
  GuardedPages(std::byte* base, std::uint64_t used_bytes, std::uint64_t mapped_bytes,
               GuardBudget& budget)
      : base_(base), used_bytes_(used_bytes), mapped_bytes_(mapped_bytes), budget_(budget) {}
  ~GuardedPages() { budget_.ranges -= guards_.iterative_size(); }
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;

  [[nodiscard]] std::byte* base() const { return base_; }
  [[nodiscard]] Guard at(std::uint64_t offset) const { return guards_(offset); }
  // The pages around `offset` that have its guard, which is not open.
  [[nodiscard]] Range run_at(std::uint64_t offset) const;
  [[nodiscard]] bool room_for(Range pages) const;

  void set(Range pages, Guard guard);
  void allow_reads(Range pages);  // closed pages become read-only
  void restore(Range pages);      // applies the guards again

  // Runs `reader` while the pages can be read at base().
  void read(Range pages, const std::function<void()>& reader);

  // Calls editor(part, its bytes) for parts that cover the pages. No other thread can write to a
  // protected page meanwhile, for its store would go unseen and be lost.
  using Editor = std::function<void(Range, std::byte*)>;
  void edit(Range pages, const Editor& editor);

 private:
  void for_each_part(Range pages, const std::function<void(Range, Guard)>& visit) const;
  void protect(Range pages, Guard guard) const;
  [[nodiscard]] bool edit_by_force(Range pages, const Editor& editor) const;

  std::byte* base_;
  std::uint64_t used_bytes_;
  std::uint64_t mapped_bytes_;
  GuardBudget& budget_;
  boost::icl::interval_map<std::uint64_t, Guard, boost::icl::partial_absorber, std::less,
                           boost::icl::inplace_max, boost::icl::inter_section, Interval>
      guards_;
};

}  // namespace presil::fpga
