#include "sim/board/memory/guarded_pages.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

#include "util/os/error.h"
#include "util/os/files.h"

namespace presil::fpga {
namespace {

// Linux allows a process 65,530 mappings, and the program needs some.
constexpr std::size_t max_ranges = 16'384;

}  // namespace

Range GuardedPages::run_at(std::uint64_t offset) const {
  return range_of(guards_.find(offset)->first);
}

bool GuardedPages::room_for(Range pages) const {
  return budget_.ranges < max_ranges || boost::icl::intersects(guards_, interval_of(pages));
}

void GuardedPages::for_each_part(Range pages,
                                 const std::function<void(Range, Guard)>& visit) const {
  for (std::uint64_t next = pages.begin; next < pages.end;) {
    const auto entry = guards_.lower_bound(Interval(next, next + 1));
    const bool guarded = entry != guards_.end() && entry->first.lower() <= next;
    std::uint64_t end = pages.end;
    if (entry != guards_.end()) {
      end = std::min(end, guarded ? entry->first.upper() : entry->first.lower());
    }
    visit({next, end}, guarded ? entry->second : Guard::open);
    next = end;
  }
}

void GuardedPages::protect(Range pages, Guard guard) const {
  // Taking the slack along keeps the last huge page whole.
  if (pages.end == used_bytes_) pages.end = mapped_bytes_;
  const int protection = guard == Guard::closed      ? PROT_NONE
                         : guard == Guard::read_only ? PROT_READ
                                                     : PROT_READ | PROT_WRITE;
  if (mprotect(base_ + pages.begin, pages.size(), protection) != 0) {
    throw Error("cannot protect a device buffer's pages: {} (see vm.max_map_count)",
                std::strerror(errno));
  }
}

void GuardedPages::set(Range pages, Guard guard) {
  bool changes = false;
  for_each_part(pages, [&](Range, Guard old) { changes |= old != guard; });
  if (!changes) return;
  protect(pages, guard);
  budget_.ranges -= guards_.iterative_size();
  guards_.set({interval_of(pages), guard});
  budget_.ranges += guards_.iterative_size();
}

void GuardedPages::allow_reads(Range pages) {
  for_each_part(pages, [&](Range part, Guard guard) {
    if (guard == Guard::closed) set(part, Guard::read_only);
  });
}

void GuardedPages::restore(Range pages) {
  for_each_part(pages, [&](Range part, Guard guard) { protect(part, guard); });
}

void GuardedPages::read(Range pages, const std::function<void()>& reader) {
  const auto protect_closed = [&](Guard as) {
    for_each_part(pages, [&](Range part, Guard guard) {
      if (guard == Guard::closed) protect(part, as);
    });
  };
  protect_closed(Guard::read_only);
  reader();
  protect_closed(Guard::closed);
}

// Goes past the protection as a debugger does. False where the system forbids that.
bool GuardedPages::edit_by_force(Range pages, const Editor& editor) const {
  const Descriptor memory(open("/proc/self/mem", O_RDWR | O_CLOEXEC));
  std::vector<std::byte> copy(pages.size());
  const auto address = reinterpret_cast<off_t>(base_ + pages.begin);
  if (pread(memory.get(), copy.data(), copy.size(), address) != std::ssize(copy)) return false;
  editor(pages, copy.data());
  return pwrite(memory.get(), copy.data(), copy.size(), address) == std::ssize(copy);
}

void GuardedPages::edit(Range pages, const Editor& editor) {
  for_each_part(pages, [&](Range part, Guard guard) {
    if (guard == Guard::open) return editor(part, base_ + part.begin);
    if (*budget_.single_threaded == 0 && edit_by_force(part, editor)) return;
    protect(part, Guard::open);
    editor(part, base_ + part.begin);
    protect(part, guard);
  });
}

}  // namespace presil::fpga
