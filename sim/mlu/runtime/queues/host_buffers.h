// Finds host code that uses the buffer of an async copy before it has waited for the copy.
//
// Pages that hold nothing else are protected. The bytes at a buffer's ends may share their page
// with other data. SharedPages watches those where it can, and they are always compared with their
// earlier values at the wait, which finds a write but not a read.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "sim/mlu/runtime/queues/host_traps.h"
#include "sim/mlu/runtime/queues/whole_pages.h"
#include "sim/mlu/runtime/queues/work.h"
#include "sim/session/reporter.h"

namespace presil::mlu {

class HostBuffers final : private HostTrapListener {
 public:
  using Range = WholePages::Range;

  explicit HostBuffers(Reporter& reporter) : reporter_(reporter) {}

  // `owned` has the bytes, and any around them that no one may use.
  void watch(const WorkPointer& work, Range bytes, Range owned, bool is_destination);
  // The host has waited for that work, and for all before it in its queue.
  void finish(cnrt::WorkId work);
  // Without any finding.
  void drop_all();

  // Around a copy of cnrt's own, to or from those bytes.
  void before_copy(Range bytes);
  void after_copy(Range bytes);

  // Around each cnrt call. All else is called between them.
  void pause();
  void resume();

  // The waits that findings have shown to be missing, since this was last called.
  cnrt::VectorClock take_missing_waits() { return std::exchange(missing_waits_, {}); }

 private:
  // Bytes within one page.
  struct End {
    std::uintptr_t begin;
    std::vector<std::byte> values;
  };
  // Where copies are submitted.
  struct Place {
    std::int64_t steps_left = 20'000;
    bool has_given_up = false;
  };
  struct Copy {
    WorkPointer work;
    Range bytes;
    bool is_destination;
    Place* place;
    Range pages{};
    std::vector<End> ends{};
  };
  using Copies = std::multimap<std::uintptr_t, Copy>;  // by their first byte

  bool trapped(const HostAccess& access) override;
  bool open_page(std::uintptr_t address) override;
  template <typename Visit>
  void for_each_near(Range range, Visit visit);
  void trap_ends(Copy& copy);
  void compare_ends(const Copy& copy);
  Copies::iterator erase(Copies::iterator entry);
  void report_race(const Copy& copy, const std::string& access, Stack stack);
  void give_up(const Copy& copy, const char* reason);

  Reporter& reporter_;
  Copies copies_;
  std::uintptr_t longest_ = 0;  // of them
  WholePages whole_pages_;
  std::vector<Copy*> trapped_;    // those whose ends SharedPages watches
  bool can_share_pages_ = false;  // SharedPages is to run between cnrt calls
  bool was_resumed_ = false;
  std::uint64_t protection_changes_ = 0;
  std::map<Stack, Place> places_;
  cnrt::VectorClock missing_waits_;
};

}  // namespace presil::mlu
