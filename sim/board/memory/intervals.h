// Ranges in Boost.ICL's terms.
#pragma once

#include <boost/icl/interval_set.hpp>

#include "sim/board/memory/range.h"

namespace presil::fpga {

using Interval = boost::icl::right_open_interval<std::uint64_t>;
using IntervalSet = boost::icl::interval_set<std::uint64_t, std::less, Interval>;

inline Interval interval_of(Range range) { return {range.begin, std::max(range.begin, range.end)}; }
inline Range range_of(const Interval& interval) { return {interval.lower(), interval.upper()}; }

}  // namespace presil::fpga
