// The chip's time, as a SystemC platform: a timer for each core, a link for each cluster, and one
// for DRAM. It follows the cores' traces and changes no result.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "models/mlu/timing/trace.h"

namespace presil::mlu {

// One trace for each core.
using Job = std::vector<Trace>;

class TimingModel {
 public:
  explicit TimingModel(const Chip& chip);
  ~TimingModel();

  void begin(JobShape shape, std::uint64_t jobs, SpanListener* listener = nullptr);

  // The next job's traces. They stay valid until all of them are complete.
  Job& add_job();

  // Tells of steps that were appended, and consumes some once there are many.
  void added(std::int64_t steps);

  struct Result {
    Picoseconds duration = 0;
    std::uint64_t dram_bytes = 0;
  };
  // With `abandoned`, the launch was stopped, and its traces end where they are.
  Result finish(bool abandoned);

 private:
  struct Platform;
  std::unique_ptr<Platform> platform_;
};

}  // namespace presil::mlu
