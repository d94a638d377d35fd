// Chooses the processor that the board runs on.
//
// On the caller's processor each question costs two context switches, some 3 us. On another, with
// both sides spinning, it costs a tenth of that. But a board that has fallen asleep there takes
// 30 us to wake, and between processors that share no cache every buffer travels slowly. So the
// board keeps a score of which would have been better for the latest questions, and it never takes
// a processor that other work wants.
#pragma once

#include <sched.h>

#include <cstdint>

#include "sim/board/link/link.h"
#include "util/os/files.h"

namespace presil::fpga {

class Placement {
 public:
  explicit Placement(const link::Link& link);
  ~Placement();  // gives the process all of its processors back
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;

  void before_question(std::uint64_t now_ns);

 private:
  void measure_distance(std::uint64_t now_ns);
  void keep_score(std::uint64_t now_ns);
  bool has_spare_processor(std::uint64_t now_ns);
  void move(int callers_cpu, bool apart);

  const link::Link& link_;
  cpu_set_t allowed_{};
  std::uint64_t last_question_ns_ = 0;
  int score_ = 0;  // in favour of another processor
  bool wants_apart_ = false;
  bool is_apart_ = false;
  int callers_cpu_ = -1;

  Descriptor load_average_;
  long processors_;
  std::uint64_t load_read_at_ns_ = 0;
  int busy_readings_ = 0;  // in a row

  // Of the time that a question takes to arrive on another processor.
  std::uint64_t shortest_delay_ns_ = ~0ULL;
  int delays_measured_ = 0;
  std::uint64_t is_distant_until_ns_ = 0;
};

}  // namespace presil::fpga
