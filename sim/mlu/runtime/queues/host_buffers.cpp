#include "sim/mlu/runtime/queues/host_buffers.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unwind.h>

#include <algorithm>
#include <boost/align/align_down.hpp>
#include <boost/align/align_up.hpp>
#include <cstring>
#include <mutex>
#include <set>
#include <span>

#include "host/mlu/cnrt/runtime.h"
#include "sim/mlu/checks/host_side.h"

namespace presil::mlu {
namespace {

using Range = HostBuffers::Range;

constexpr std::size_t max_trapped_copies = SharedPages::capacity / 2;

std::uintptr_t page_below(std::uintptr_t address) {
  return boost::alignment::align_down(address, host_page_bytes);
}
std::uintptr_t page_above(std::uintptr_t address) {
  return boost::alignment::align_up(address, host_page_bytes);
}
Range pages_around(Range range) { return {page_below(range.begin), page_above(range.end)}; }
bool overlap(Range one, Range other) {
  return std::max(one.begin, other.begin) < std::min(one.end, other.end);
}
std::byte* pointer_to(std::uintptr_t address) { return reinterpret_cast<std::byte*>(address); }

bool is_mapped(std::uintptr_t address) {
  return msync(pointer_to(page_below(address)), host_page_bytes, MS_ASYNC) == 0;
}

// Linux faults the page in as for a write, if one is allowed.
bool is_writable(std::uintptr_t address) {
  return madvise(pointer_to(page_below(address)), host_page_bytes, MADV_POPULATE_WRITE) == 0;
}

// The C library's string functions load whole vectors, also past the end of a string. So such a
// load counts only in memcpy, or where the function was given the buffer itself.
bool may_be_unused(const HostAccess& access, Range buffer) {
  if (access.write || access.is_system_call) return false;
  const greg_t* const registers = access.context.uc_mcontext.gregs;
  auto* const instruction = reinterpret_cast<char*>(registers[REG_RIP]);
  static void* const c_library = dlopen("libc.so.6", RTLD_LAZY);
  static void* const copy_function = dlsym(c_library, "memmove");
  dl_find_object module{};
  const bool is_in_c_library = _dl_find_object(copy_function, &module) == 0 &&
                               instruction >= module.dlfo_map_start &&
                               instruction < module.dlfo_map_end;
  if (!is_in_c_library || _Unwind_FindEnclosingFunction(instruction + 1) == copy_function) {
    return false;
  }
  const auto first = static_cast<greg_t>(buffer.begin);
  return access.begin != buffer.begin ||
         (registers[REG_RDI] != first && registers[REG_RSI] != first);
}

}  // namespace

// Each copy that has bytes on the range's pages.
template <typename Visit>
void HostBuffers::for_each_near(Range range, Visit visit) {
  const Range pages = pages_around(range);
  const auto last = copies_.lower_bound(pages.end);
  for (auto entry = copies_.lower_bound(pages.begin - std::min(pages.begin, longest_));
       entry != last; ++entry) {
    if (overlap(entry->second.bytes, pages)) visit(entry->second);
  }
}

void HostBuffers::watch(const WorkPointer& work, Range bytes, Range owned, bool is_destination) {
  const auto [first, last] = copies_.equal_range(bytes.begin);
  for (auto& [begin, copy] : std::ranges::subrange(first, last)) {
    if (copy.bytes.end == bytes.end && copy.is_destination == is_destination &&
        copy.work->id.queue == work->id.queue) {
      copy.work = work;
      return;
    }
  }
  // No one can change a constant.
  const bool is_constant =
      !is_destination && !whole_pages_.has(bytes.begin) && !is_writable(bytes.begin);
  if (is_constant) return;

  install_host_traps(*this);
  longest_ = std::max(longest_, bytes.end - bytes.begin);
  Copy& copy =
      copies_.emplace(bytes.begin, Copy{work, bytes, is_destination, &places_[work->submitted]})
          ->second;
  copy.pages = {std::max(page_above(owned.begin), page_below(bytes.begin)),
                std::min(page_below(owned.end), page_above(bytes.end))};
  const auto add_end = [&](std::uintptr_t begin, std::uintptr_t end) {
    if (begin < end) copy.ends.push_back({begin, std::vector<std::byte>(end - begin)});
  };
  const std::uintptr_t head_end = std::clamp(copy.pages.begin, bytes.begin, bytes.end);
  add_end(bytes.begin, head_end);
  add_end(std::max(head_end, copy.pages.end), bytes.end);
  if (!whole_pages_.add(copy.pages, !is_destination)) {
    give_up(copy, "Linux refuses to protect its pages");
  }
  trap_ends(copy);
}

void HostBuffers::trap_ends(Copy& copy) {
  const char* const obstacle = can_share_pages_ ? nullptr : SharedPages::obstacle();
  can_share_pages_ = obstacle == nullptr;
  if (copy.ends.empty() || copy.place->steps_left <= 0) return;
  const auto is_needed = [](const End& end) {
    return SharedPages::is_needed(page_below(end.begin));
  };
  if (obstacle != nullptr) return give_up(copy, obstacle);
  if (std::ranges::any_of(copy.ends, is_needed)) {
    return give_up(copy, "it lies among thread-local variables");
  }
  if (trapped_.size() == max_trapped_copies) {
    // A write to a source is still found at the wait, and a read of a destination would not be.
    const auto source = std::ranges::find(trapped_, false, &Copy::is_destination);
    if (source == trapped_.end() || !copy.is_destination) {
      return give_up(copy, "too many such copies are under way");
    }
    trapped_.erase(source);
  }
  trapped_.push_back(&copy);
}

void HostBuffers::give_up(const Copy& copy, const char* reason) {
  if (!copy.is_destination || std::exchange(copy.place->has_given_up, true)) return;
  ++reporter_.counter("gave_up", name_of(Kind::queue_race), "count");
  reporter_.say(Channel::note,
                fmt::format("note: the queue-race check may miss an early read of the destination "
                            "of this {}: {}. A whole buffer from cnrtHostMalloc stays checked",
                            copy.work->name, reason),
                copy.work->submitted);
}

void HostBuffers::before_copy(Range bytes) {
  for_each_near(bytes, [&](const Copy& copy) {
    if (overlap(copy.bytes, bytes)) compare_ends(copy);
  });
  whole_pages_.open(pages_around(bytes));
}

void HostBuffers::after_copy(Range bytes) {
  const Range pages = pages_around(bytes);
  whole_pages_.open(pages);
  for_each_near(bytes, [&](Copy& copy) {
    for (End& end : copy.ends) {
      const std::uintptr_t from = std::max(bytes.begin, end.begin);
      const std::uintptr_t to = std::min(bytes.end, end.begin + end.values.size());
      if (from < to) std::memcpy(&end.values[from - end.begin], pointer_to(from), to - from);
    }
  });
  whole_pages_.restore(pages);
}

void HostBuffers::compare_ends(const Copy& copy) {
  for (const End& end : copy.ends) {
    if (missing_waits_.includes(copy.work->id)) return;
    if (!is_mapped(end.begin)) return report_race(copy, "has freed", host_stack());
    const Range page = pages_around({end.begin, end.begin + 1});
    whole_pages_.open(page);
    const std::size_t same =
        std::ranges::mismatch(end.values, std::span(pointer_to(end.begin), end.values.size())).in1 -
        end.values.begin();
    whole_pages_.restore(page);
    if (same == end.values.size()) continue;
    report_race(copy, fmt::format("has changed byte {} of", end.begin + same - copy.bytes.begin),
                host_stack());
  }
}

HostBuffers::Copies::iterator HostBuffers::erase(Copies::iterator entry) {
  Copy& copy = entry->second;
  ++protection_changes_;
  whole_pages_.remove(copy.pages, !copy.is_destination);
  std::erase(trapped_, &copy);
  const auto next = copies_.erase(entry);
  if (copies_.empty()) {
    longest_ = 0;
    can_share_pages_ = false;
    remove_host_traps();
  }
  return next;
}

void HostBuffers::finish(cnrt::WorkId work) {
  for (auto entry = copies_.begin(); entry != copies_.end();) {
    const cnrt::WorkId id = entry->second.work->id;
    if (id.queue != work.queue || id.number > work.number) {
      ++entry;
      continue;
    }
    if (work.number != cnrt::all_work) compare_ends(entry->second);
    entry = erase(entry);
  }
}

void HostBuffers::drop_all() {
  while (!copies_.empty()) erase(copies_.begin());
}

void HostBuffers::pause() {
  if (!std::exchange(was_resumed_, false)) return;
  SharedPages& shared = shared_pages();
  shared.stop();
  const char* const reason = shared.stop_reason();
  std::set<Place*> places;
  for (const Copy* copy : trapped_) places.insert(copy->place);
  for (Place* place : places) place->steps_left -= shared.steps();
  if (reason == nullptr) return;
  for (const Copy* copy : trapped_) give_up(*copy, reason);
  trapped_.clear();
  can_share_pages_ = false;
}

void HostBuffers::resume() {
  if (!can_share_pages_) return;
  SharedPages& shared = shared_pages();
  shared.clear();
  std::int64_t steps = 0;
  for (const Copy* copy : trapped_) {
    steps = std::max(steps, copy->place->steps_left);
    for (const End& end : copy->ends) {
      if (whole_pages_.has(end.begin)) continue;
      shared.watch(end.begin, end.begin + end.values.size(), copy->is_destination);
    }
  }
  was_resumed_ = true;
  shared.start(steps);
}

void HostBuffers::report_race(const Copy& copy, const std::string& access, Stack stack) {
  const Work& work = *copy.work;
  missing_waits_.add({work.id.queue, cnrt::all_work});
  report(reporter_,
         {.kind = Kind::queue_race,
          .rule = "host",
          .message =
              fmt::format("host code {} the {} of {} ({} bytes) before it has waited for the copy",
                          access, copy.is_destination ? "destination" : "source",
                          work.description(), copy.bytes.end - copy.bytes.begin),
          .fix = "call cnrtQueueSync first, or wait for a notifier placed after the copy",
          .stack = std::move(stack),
          .others = {work.location()}});
}

bool HostBuffers::open_page(std::uintptr_t address) {
  std::unique_lock hold(cnrt::Runtime::lock(), std::defer_lock);
  if (!cnrt::Call::is_under_way()) hold.lock();
  whole_pages_.open(pages_around({address, address + 1}));
  return whole_pages_.has(address);
}

bool HostBuffers::trapped(const HostAccess& access) {
  const cnrt::Call call;
  bool is_explained = false;
  for_each_near({access.begin, access.end}, [&](const Copy& copy) {
    const Range range{access.begin, access.end};
    const bool is_on_own_page = overlap(copy.pages, range);
    if (!access.write && !copy.is_destination) return;
    if (!is_on_own_page && (!overlap(copy.bytes, range) || may_be_unused(access, copy.bytes)))
      return;
    is_explained = true;
    whole_pages_.open(copy.pages);
    if (missing_waits_.includes(copy.work->id)) return;
    // A program may end with copies under way, and exit() then uses the stack that main had.
    if (process_is_exiting()) return missing_waits_.add({copy.work->id.queue, cnrt::all_work});
    Stack stack = interrupted_stack(access.context);
    if (access.is_by_allocator) {
      --stack.front();  // from the return address into the call
      return report_race(copy, "has freed", std::move(stack));
    }
    const std::uintptr_t offset = std::max(access.begin, copy.bytes.begin) - copy.bytes.begin;
    report_race(copy, fmt::format("{} byte {} of", access.write ? "writes" : "reads", offset),
                std::move(stack));
  });
  // Another thread may have waited for the copy since the fault, so the access gets one more try.
  [[gnu::tls_model("initial-exec")]] thread_local std::uint64_t changes_seen = 0;
  return std::exchange(changes_seen, protection_changes_) != protection_changes_ || is_explained;
}

}  // namespace presil::mlu
