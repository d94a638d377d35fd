// Ranges in Boost.ICL's terms.
#pragma once

#include <boost/icl/interval_map.hpp>
#include <boost/icl/interval_set.hpp>

#include "sim/board/memory/range.h"

namespace presil::fpga {

using Interval = boost::icl::right_open_interval<std::uint64_t>;
using IntervalSet = boost::icl::interval_set<std::uint64_t, std::less, Interval>;

// A value for every address. Only those that differ from Value{} take space.
template <typename Value>
using IntervalMap =
    boost::icl::interval_map<std::uint64_t, Value, boost::icl::partial_absorber, std::less,
                             boost::icl::inplace_max, boost::icl::inter_section, Interval>;

inline Interval interval_of(Range range) { return {range.begin, std::max(range.begin, range.end)}; }
inline Range range_of(const Interval& interval) { return {interval.lower(), interval.upper()}; }

inline bool overlaps(const IntervalSet& set, Range range) {
  return !set.empty() && boost::icl::intersects(set, interval_of(range));
}

// Calls visit(part, its value) for parts that cover the range, in order. It may change the map.
template <typename Value, typename Function>
void for_each_part(const IntervalMap<Value>& map, Range range, const Function& visit) {
  for (std::uint64_t next = range.begin; next < range.end;) {
    const auto entry = map.lower_bound(Interval(next, next + 1));
    const bool has_value = entry != map.end() && entry->first.lower() <= next;
    std::uint64_t end = range.end;
    if (entry != map.end()) {
      end = std::min(end, has_value ? entry->first.upper() : entry->first.lower());
    }
    visit(Range{next, end}, has_value ? entry->second : Value{});
    next = end;
  }
}

template <typename Value>
bool is_all(const IntervalMap<Value>& map, Range range, Value wanted) {
  bool all = true;
  for_each_part(map, range, [&](Range /*part*/, Value value) { all = all && value == wanted; });
  return all;
}

}  // namespace presil::fpga
