// The seeded stalls of one AXI channel, or of NRAM.
#pragma once

#include <cstdint>

#include "sim/session/settings.h"

namespace presil::rtl {

enum class Channel { ar, r, aw, w, b, lite_aw, lite_w, lite_b, lite_ar, lite_r, nram };

struct StallPlan {
  std::uint64_t seed = 1;
  std::uint32_t percent = 0;  // of cycles
};

inline StallPlan stall_plan_of(const Settings& settings) {
  return {settings.seed, settings.rtl.stall_percent.value_or(0)};
}

class Stalls {
 public:
  Stalls() = default;

  // The same for an operation's number whatever ran before it.
  Stalls(const StallPlan& plan, std::uint64_t operation, Channel channel)
      : state_(plan.seed), percent_(plan.percent) {
    state_ = draw() + operation;
    state_ = draw() + static_cast<std::uint64_t>(channel);
    waits_for_valid_ = percent_ != 0 && draw() % 4 == 0;
  }

  // Call once a cycle. Now and then a stall is long, so that buffers fill.
  bool stalled() {
    if (percent_ == 0) return false;
    if (left_ != 0) return left_-- != 0;
    const std::uint64_t bits = draw();
    if ((bits & 0xFFFF) * 100 >> 16 >= percent_) return false;
    if ((bits >> 16 & 0x3FF) == 0) left_ = bits >> 32 & 0x1FF;
    return true;
  }

  // The next value of a ready pin. AXI lets ready wait for valid, and sometimes it does.
  bool ready(bool valid_is_waiting) {
    return !stalled() && (valid_is_waiting || !waits_for_valid_);
  }

  // Up to `percent` of twice the latency.
  std::uint64_t extra_latency(std::uint64_t latency) {
    return percent_ == 0 ? 0 : draw() % (latency * percent_ / 50 + 1);
  }

 private:
  // SplitMix64, which is cheap to seed for each operation.
  std::uint64_t draw() {
    std::uint64_t z = state_ += 0x9E37'79B9'7F4A'7C15;
    z = (z ^ z >> 30) * 0xBF58'476D'1CE4'E5B9;
    z = (z ^ z >> 27) * 0x94D0'49BB'1331'11EB;
    return z ^ z >> 31;
  }

  std::uint64_t state_ = 0;
  std::uint32_t percent_ = 0;
  std::uint32_t left_ = 0;
  bool waits_for_valid_ = false;
};

}  // namespace presil::rtl
