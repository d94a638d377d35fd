#include "models/mlu/timing/costs.h"

#include <algorithm>
#include <bit>
#include <boost/align/align_down.hpp>
#include <boost/align/align_up.hpp>
#include <cmath>
#include <numeric>

namespace presil::mlu {

Costs::Costs(const TimingParameters& parameters)
    : parameters_(parameters),
      cycle_(std::llround(1e6 / parameters.clock_mhz)),
      step_(std::llround(1e6 / parameters.clock_mhz * parameters.scalar_step_cycles)),
      access_(std::llround(1e6 / parameters.clock_mhz * parameters.scalar_access_cycles)),
      dram_latency_(std::llround(1000 * parameters.dram_latency_ns)),
      line_shift_(std::countr_zero(parameters.vector_bytes_per_cycle)) {}

std::uint64_t Costs::dram_traffic(const Region& region, bool write) const {
  const auto burst = static_cast<std::int64_t>(parameters_.dram_burst_bytes);
  const auto traffic_at = [&](std::int64_t begin) {
    const std::int64_t head = begin & (burst - 1);
    const std::int64_t touched = boost::alignment::align_up(head + region.bytes, burst);
    const std::int64_t whole = std::max<std::int64_t>(
        0, boost::alignment::align_down(head + region.bytes, burst) - (head != 0 ? burst : 0));
    return write ? 2 * touched - whole : touched;
  };
  if (region.segments() == 1) return traffic_at(region.begin);

  // A segment's place in its burst soon repeats, and the first row stands for all.
  const std::int64_t sampled = std::min(region.count, burst / std::gcd(region.stride, burst));
  std::int64_t total = 0;
  for (std::int64_t i = 0; i < sampled; ++i) total += traffic_at(region.begin + i * region.stride);
  return total * region.count / sampled * region.count1;
}

Picoseconds Costs::io(std::uint64_t traffic, std::int64_t segments) const {
  return transfer_time(traffic, parameters_.core_gb_per_s) +
         cycles(parameters_.segment_cycles * segments);
}

Picoseconds Costs::move(const Region& region) const {
  const std::uint64_t width = parameters_.move_bytes_per_cycle;
  const std::uint64_t each = (region.bytes + width - 1) / width + parameters_.segment_cycles;
  return cycles(parameters_.move_start_cycles + each * region.segments());
}

}  // namespace presil::mlu
