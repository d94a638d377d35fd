// What a running core tells the timing model: one compact record for each builtin.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "models/mlu/isa/builtin.h"
#include "models/mlu/isa/chip.h"

namespace presil::mlu {

using Picoseconds = std::uint64_t;

// The scalar stream is the core's own instruction order, so it has no entry.
enum class Stream : std::uint8_t { io, move, compute };
inline constexpr std::size_t stream_count = 3;

struct Step {
  enum class Kind : std::uint8_t {
    ordered,   // follows all earlier work that is not async; the core runs on
    blocking,  // the same, but the core waits for it
    async,     // follows only its own stream
    sync,      // `op` says which streams to wait for
    barrier,   // `op` says which cores to wait for
    scalar,    // nothing but scalar work
  };

  Picoseconds scalar = 0;  // scalar work since the previous step
  Picoseconds busy = 0;    // how long the stream is occupied, if nothing else is in its way
  std::uint64_t dram_bytes = 0;
  Kind kind = Kind::scalar;
  Stream stream = Stream::compute;
  Op op = Op::nothing;
  bool scalar_used_memory = false;  // so it had to wait for earlier ordered work
};

// The call that a step comes from.
struct Origin {
  std::uintptr_t address = 0;
  const Builtin* builtin = nullptr;  // null in scalar code
  std::uint64_t amount = 0;          // its count
};

// In the order of event::Span's lanes.
enum class Lane : std::uint8_t { task, scalar, wait, barrier, io, move, compute };

// What one part of a core did for a while, counted from the launch's start.
struct Span {
  int core = 0;  // among the launch's clusters, the memory core first in each
  Lane lane = Lane::task;
  Picoseconds start = 0;
  Picoseconds end = 0;
  Origin origin;  // of a task, only the amount: its number
  std::uint64_t dram_bytes = 0;
};

class SpanListener {
 public:
  virtual void on_span(const Span& span) = 0;

 protected:
  ~SpanListener() = default;
};

// The steps of one core in one job. The core appends; the timing model consumes from `next`.
struct Trace {
  std::vector<Step> steps;
  std::vector<Origin> origins;  // one for each step, if they are wanted
  bool wants_origins = false;
  std::uint32_t task = 0;
  std::ptrdiff_t next = 0;
  bool complete = false;
};

// How a launch is divided: a job is one Block task, or the tasks of a Union that start together.
// A Union job's cores are numbered cluster by cluster, the memory core first.
struct JobShape {
  int clusters = 0;  // 0 for Block

  static constexpr int cluster_width = cores_per_cluster + 1;
  [[nodiscard]] int cores() const { return clusters == 0 ? 1 : clusters * cluster_width; }
  [[nodiscard]] int tasks() const { return clusters == 0 ? 1 : clusters * cores_per_cluster; }
  [[nodiscard]] bool is_memory_core(int member) const {
    return clusters != 0 && member % cluster_width == 0;
  }
  // How many jobs the chip runs side by side.
  [[nodiscard]] int slots(const Chip& chip) const {
    return clusters == 0 ? chip.clusters * cores_per_cluster : chip.clusters / clusters;
  }

  // How many cores a barrier waits for, or 0 if this member takes no part in it.
  [[nodiscard]] int participants(Op barrier, int member) const {
    if (clusters == 0) return 0;
    if (barrier == Op::cluster) return cluster_width;
    if (barrier == Op::job) return cores();
    if (is_memory_core(member)) return barrier == Op::job_memory ? clusters : 0;
    if (barrier == Op::job_memory) return 0;
    return barrier == Op::job_compute ? tasks() : cores_per_cluster;
  }
  // Cores meet if they give the same number here; it is below barrier_slots().
  [[nodiscard]] static int barrier_slot(Op barrier, int member) {
    const bool local = barrier == Op::cluster || barrier == Op::cluster_compute;
    const int kind = static_cast<int>(barrier) - static_cast<int>(Op::cluster);
    return kind + (local ? member / cluster_width * barrier_kinds : 0);
  }
  [[nodiscard]] int barrier_slots() const { return clusters * barrier_kinds; }

 private:
  static constexpr int barrier_kinds = 5;
};

}  // namespace presil::mlu
