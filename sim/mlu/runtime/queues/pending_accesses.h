// The bytes of one buffer that a queue's unfinished work reads, or writes, or updates atomically.
//
// Only the latest work on each byte is needed: what waits for it has waited for all before it. Most
// are never asked for, so they stay in the form in which they came until they are.
#pragma once

#include <boost/icl/interval_map.hpp>
#include <optional>
#include <vector>

#include "sim/mlu/checks/deferred.h"
#include "sim/mlu/runtime/queues/work.h"

namespace presil::mlu {

class PendingAccesses {
 public:
  // Returns how much memory that has added to the lists.
  std::size_t add(const WorkPointer& work, Deferred regions);
  // Moves the lists into the map, whose size does not grow with the amount of work.
  void enter_lists();

  struct Overlap {
    WorkPointer work;
    std::int64_t begin;
    std::int64_t end;
  };
  // Some bytes that the regions share with work whose number is above `finished`.
  std::optional<Overlap> find(const Deferred& regions, std::uint64_t finished);

  [[nodiscard]] std::uint64_t latest() const { return latest_; }

 private:
  struct List {
    WorkPointer work;
    Deferred regions;
  };
  using Map = boost::icl::interval_map<std::int64_t, WorkPointer>;

  std::vector<List> lists_;  // oldest first, and all later than the map's work
  Map entered_;
  std::int64_t low_ = INT64_MAX;
  std::int64_t high_ = 0;
  std::uint64_t latest_ = 0;
};

}  // namespace presil::mlu
