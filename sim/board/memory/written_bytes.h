// The bytes of a buffer that the device wrote and the CPU cannot see yet. An operation's rows stay
// one entry, however many they are.
#pragma once

#include <boost/icl/interval_map.hpp>
#include <memory>
#include <vector>

#include "models/fpga/operation.h"
#include "sim/board/memory/intervals.h"
#include "sim/board/memory/origin.h"

namespace presil::fpga {

// An operation, and where the program started it.
struct Job {
  Operation operation;
  Origin started;
  bool finished = false;
  bool seen = false;  // has the program read the interrupt register since it finished?
};

class WrittenBytes {
 public:
  void add(const Strided& rows, const std::shared_ptr<const Job>& writer);
  void remove(Range range);

  [[nodiscard]] bool empty() const { return entries_.empty(); }

  [[nodiscard]] Range first_run(Range within) const;  // empty if there is none

  // In ascending order: the runs in the set; what is not in it, as rows within a part; the pages
  // without any entry.
  void for_each(Range within, const Visit& visit) const;
  void for_each_absent(Range within, const std::function<void(const Strided&, Range)>& visit) const;
  [[nodiscard]] IntervalSet untouched_pages(Range pages) const;

  // A quick test that may say no for rows that were added in another shape.
  [[nodiscard]] bool holds(const Strided& rows) const;

  // The operation that wrote the byte at `offset`, which must be in the set.
  [[nodiscard]] const Job& writer(std::uint64_t offset) const;

 private:
  struct Layer {
    Strided rows;
    std::shared_ptr<const Job> writer;
    bool operator==(const Layer&) const = default;
  };
  // Rows of several shapes may lie over each other, the newest last.
  struct Entry {
    std::vector<Layer> layers;
    bool operator==(const Entry&) const = default;
    Entry& operator+=(const Entry& newer);
    [[nodiscard]] Range first_run(Range within) const;
  };
  boost::icl::interval_map<std::uint64_t, Entry, boost::icl::partial_enricher, std::less,
                           boost::icl::inplace_plus, boost::icl::inter_section, Interval>
      entries_;
};

}  // namespace presil::fpga
