// How long each kind of work takes a core that has the chip to itself.
#pragma once

#include <algorithm>
#include <cstdint>

#include "models/mlu/isa/region.h"
#include "models/mlu/timing/trace.h"

namespace presil::mlu {

class Costs {
 public:
  explicit Costs(const TimingParameters& parameters);

  [[nodiscard]] Picoseconds cycles(std::uint64_t count) const { return count * cycle_; }
  [[nodiscard]] Picoseconds dram_latency() const { return dram_latency_; }

  [[nodiscard]] Picoseconds scalar(std::int64_t steps, std::int64_t accesses,
                                   std::int64_t far_loads) const {
    return steps * step_ + accesses * access_ + far_loads * dram_latency_;
  }

  // The vector unit passes over `bytes` this many times. A part of a line costs a whole one.
  [[nodiscard]] Picoseconds vector(std::uint64_t bytes, std::uint64_t passes = 1) const {
    return cycles(parameters_.vector_start_cycles + lines(bytes) * passes);
  }
  // A line holds the wider of the two types, and ends where a cycle's pattern does.
  [[nodiscard]] Picoseconds elementwise(const Builtin& builtin, const Arguments& call) const {
    const std::uint64_t size = std::max(size_of(builtin.type), size_of(builtin.result));
    const bool cut = builtin.cyclic && call.m < call.n &&
                     (call.m * size & (parameters_.vector_bytes_per_cycle - 1)) != 0;
    if (!cut) return vector(call.n * size, passes_of(builtin.op));
    return vector(call.m * size, call.n / call.m) + cycles(lines(call.n % call.m * size));
  }
  [[nodiscard]] std::uint64_t passes_of(Op op) const {
    return is_nonlinear(op) ? parameters_.nonlinear_passes : 1;
  }

  // The bytes that cross the DRAM bus: whole bursts, and a part of one is read before it is
  // written.
  [[nodiscard]] std::uint64_t dram_traffic(const Region& region, bool write) const;
  [[nodiscard]] Picoseconds io(std::uint64_t traffic, std::int64_t segments) const;
  [[nodiscard]] Picoseconds move(const Region& region) const;

 private:
  [[nodiscard]] std::uint64_t lines(std::uint64_t bytes) const {
    return (bytes + parameters_.vector_bytes_per_cycle - 1) >> line_shift_;
  }

  TimingParameters parameters_;
  Picoseconds cycle_;
  Picoseconds step_;
  Picoseconds access_;
  Picoseconds dram_latency_;
  int line_shift_;
};

// How long a link of that rate takes for `bytes`.
inline Picoseconds transfer_time(std::uint64_t bytes, double gb_per_s) {
  return static_cast<Picoseconds>(static_cast<double>(bytes) * 1000 / gb_per_s);
}

}  // namespace presil::mlu
