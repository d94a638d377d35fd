#include "sim/mlu/runtime/schedule.h"

#include <algorithm>
#include <cmath>

namespace presil::mlu {

const Placement& Schedule::place(const Launch& launch, Picoseconds earliest) {
  const std::uint64_t jobs = std::uint64_t{launch.x} * launch.y * launch.z / launch.shape.tasks();
  const std::size_t width = std::max(1, launch.shape.clusters);
  const std::size_t wanted = std::min(jobs, free_.size() / width) * width;
  sorted_ = free_;
  std::ranges::sort(sorted_);
  const double first_ns = launched_.insert(launch.kernel).second ? timing_.first_launch_ns : 0;
  const Picoseconds ready = earliest + std::llround((timing_.launch_ns + first_ns) * 1000);
  placement_.start = std::max(ready, sorted_[wanted - 1]);
  placement_.clusters.clear();
  for (int cluster = 0; placement_.clusters.size() < wanted; ++cluster) {
    if (free_[cluster] <= placement_.start) placement_.clusters.push_back(cluster);
  }
  return placement_;
}

Picoseconds Schedule::kernel(const Outcome& outcome) {
  const Picoseconds start = placement_.start;
  const Picoseconds end =
      std::max(start + outcome.duration, through_dram(outcome.dram_bytes, start).end);
  for (const int cluster : placement_.clusters) free_[cluster] = end;
  return end;
}

Interval Schedule::transfer(cnrt::Driver::Path path, std::uint64_t bytes, Picoseconds earliest) {
  using Path = cnrt::Driver::Path;
  const Picoseconds ready = earliest + std::llround(timing_.host_copy_ns * 1000);
  if (path == Path::fill) return through_dram(bytes, ready);
  if (path == Path::within_device) return through_dram(2 * bytes, ready);
  Picoseconds& link = path == Path::to_device ? to_device_ : to_host_;
  const Picoseconds start = std::max(link, ready);
  link = start + transfer_time(bytes, timing_.host_gb_per_s);
  return {start, link};
}

Interval Schedule::through_dram(std::uint64_t bytes, Picoseconds earliest) {
  if (bytes == 0) return {earliest, earliest};
  const Picoseconds start = std::max(dram_, earliest);
  dram_ = start + transfer_time(bytes, timing_.dram_gb_per_s);
  return {start, dram_};
}

}  // namespace presil::mlu
