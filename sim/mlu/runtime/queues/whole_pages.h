// The protection of host pages that hold nothing but the buffers of unfinished copies.
#pragma once

#include <boost/icl/interval_map.hpp>
#include <cstdint>

namespace presil::mlu {

class WholePages {
 public:
  // Whole pages. It may be empty.
  struct Range {
    std::uintptr_t begin;
    std::uintptr_t end;
  };

  // Each add() needs one remove(). It returns false if Linux refuses.
  bool add(Range range, bool readable);
  void remove(Range range, bool readable);
  [[nodiscard]] bool has(std::uintptr_t address) const;

  // Lets everyone in until restore().
  void open(Range range);
  bool restore(Range range);

 private:
  using Counts = boost::icl::interval_map<std::uintptr_t, int>;  // of the copies on each page

  static bool protect(const Counts& counts, Range range, int protection);

  Counts read_only_;
  Counts closed_;
};

}  // namespace presil::mlu
