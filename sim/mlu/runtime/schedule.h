// Places kernels and copies from all queues on the device's timeline.
//
// Kernels overlap if there are clusters for both, and together get no more than DRAM's rate. Copies
// to and from the host overlap with kernels and with each other.
#pragma once

#include <set>
#include <vector>

#include "host/mlu/cnrt/driver.h"
#include "models/mlu/core/machine.h"

namespace presil::mlu {

struct Interval {
  Picoseconds start = 0;
  Picoseconds end = 0;
};

struct Placement {
  Picoseconds start = 0;
  std::vector<int> clusters;
};

class Schedule {
 public:
  explicit Schedule(const Chip& chip) : timing_(chip.timing), free_(chip.clusters) {}

  // On the lowest clusters that are free in time.
  const Placement& place(const Launch& launch, Picoseconds earliest);
  // Returns when the kernel that was last placed ends.
  Picoseconds kernel(const Outcome& outcome);

  Interval transfer(cnrt::Driver::Path path, std::uint64_t bytes, Picoseconds earliest);

 private:
  Interval through_dram(std::uint64_t bytes, Picoseconds earliest);

  TimingParameters timing_;
  std::vector<Picoseconds> free_;  // when each cluster is
  std::vector<Picoseconds> sorted_;
  std::set<const Kernel*> launched_;
  Placement placement_;
  Picoseconds dram_ = 0;
  Picoseconds to_device_ = 0;
  Picoseconds to_host_ = 0;
};

}  // namespace presil::mlu
