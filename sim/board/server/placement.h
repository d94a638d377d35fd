// Chooses the processor that the board runs on.
//
// The program and the board take turns, and work on the same buffers. So the board usually follows
// the caller to its processor, whose caches hold the data. When questions come faster than the two
// can take turns there, and no other work wants the processors, it moves to another, and both spin.
#pragma once

#include <sched.h>

#include <cstdint>

#include "sim/board/link/link.h"

namespace presil::fpga {

class Placement {
 public:
  explicit Placement(const link::Link& link);
  ~Placement();  // gives the process all of its processors back
  Placement(const Placement&) = delete;
  Placement& operator=(const Placement&) = delete;

  void before_question(std::uint64_t now_ns);

 private:
  const link::Link& link_;
  cpu_set_t allowed_{};
  std::uint64_t window_start_ns_ = 0;
  std::uint32_t questions_in_window_ = 0;
  bool wants_apart_ = false;
  bool is_apart_ = false;
  int placed_for_cpu_ = -1;
};

}  // namespace presil::fpga
