// The seeded stalls of one AXI channel, or of NRAM.
#pragma once

#include <cstdint>

#include "sim/rtl/axi/random_bits.h"
#include "sim/session/settings.h"

namespace presil::rtl {

enum class Channel { ar, r, aw, w, b, lite_aw, lite_w, lite_b, lite_ar, lite_r, nram, apb };

// What a channel draws random bits for.
enum class Purpose { stalls, idle_payload, unused_lanes, order };

struct StallPlan {
  std::uint64_t seed = 1;
  std::uint32_t percent = 0;  // of cycles; with 0 the bus has an ideal memory's timing and order
  bool scrambles = true;      // payload that carries nothing

  // They are the same for a key, such as an operation's number, whatever ran before it.
  [[nodiscard]] RandomBits bits_for(std::uint64_t key, Channel channel, Purpose purpose) const {
    constexpr std::uint64_t streams_per_purpose = 32;
    const std::uint64_t first_stream = static_cast<std::uint64_t>(purpose) * streams_per_purpose;
    return {seed, key, first_stream + static_cast<std::uint64_t>(channel)};
  }
};

inline StallPlan stall_plan_of(const Settings& settings) {
  return {settings.seed, settings.rtl.stall_percent.value_or(0), settings.rtl.scrambles};
}

class Stalls {
 public:
  Stalls() = default;

  Stalls(const StallPlan& plan, std::uint64_t key, Channel channel)
      : bits_(plan.bits_for(key, channel, Purpose::stalls)),
        percent_(plan.percent),
        carries_beats_(channel == Channel::r || channel == Channel::w || channel == Channel::nram),
        long_stall_mask_(carries_beats_ ? 1023 : 31) {
    choose_whether_ready_waits();
  }

  [[nodiscard]] bool are_on() const { return percent_ != 0; }

  // Call once a cycle. Now and then a stall is long, so that buffers fill.
  bool stalled() {
    if (percent_ == 0) return false;
    if (left_ != 0) return left_-- != 0;
    const std::uint64_t bits = bits_.draw();
    // No branch depends on this, since the host could not predict it.
    const bool is_stalled = (bits & 0xFFFF) * 100 >> 16 < percent_;
    if ((bits >> 16 & long_stall_mask_) == 0) [[unlikely]] {
      left_ = is_stalled ? further_cycles(bits >> 32) : 0;
    }
    return is_stalled;
  }

  // AXI lets ready wait for valid. From here on it may, or not.
  void choose_whether_ready_waits() { waits_for_valid_ = percent_ != 0 && bits_.draw() % 4 == 0; }

  // The next value of a ready pin.
  bool ready(bool valid_is_waiting) {
    const bool is_stalled = stalled();
    return (valid_is_waiting || !waits_for_valid_) ? !is_stalled : false;
  }

  // Of one burst. Mostly it is longer than `usual`, by up to `percent` of twice that, and sometimes
  // it is as short as a cache's.
  std::uint64_t latency(std::uint64_t usual) {
    if (percent_ == 0) return usual;
    if (bits_.one_in(8)) return 1 + bits_.below(3);
    return usual + (bits_.draw() % (usual * percent_ / 50 + 1));
  }

 private:
  [[nodiscard]] std::uint32_t further_cycles(std::uint64_t bits) const {
    const std::uint32_t halvings = carries_beats_ ? 0 : bits >> 16 & 7;
    return (bits & 0x1FF) >> halvings;
  }

  RandomBits bits_;
  std::uint32_t percent_ = 0;
  std::uint32_t left_ = 0;
  bool carries_beats_ = false;
  // A channel with one transfer for each burst has few stalls, so more of them are long.
  std::uint32_t long_stall_mask_ = 0;
  bool waits_for_valid_ = false;
};

}  // namespace presil::rtl
