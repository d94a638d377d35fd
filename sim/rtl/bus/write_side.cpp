#include "sim/rtl/bus/write_side.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "models/base/finding.h"

namespace presil::rtl {
namespace {

constexpr std::size_t max_early_beats = 4096;  // the port then waits

std::uint32_t count_low_zeros(Strobes bits) {
  const auto low = static_cast<std::uint64_t>(bits);
  return low != 0 ? std::countr_zero(low)
                  : 64 + std::countr_zero(static_cast<std::uint64_t>(bits >> 64));
}

}  // namespace

WriteSide::WriteSide(PortState& port) : port_(port) {
  if (!signals_.bus().can_write()) return;
  for (const Bin bin :
       {Bin::awready_low, Bin::wready_low, Bin::response_delayed, Bin::awready_waited_for_wvalid,
        Bin::wready_waited_for_awvalid, Bin::address_taken_first, Bin::data_taken_first}) {
    port_.bins.declare(bin);
  }
}

void WriteSide::restart_stalls(const StallPlan& plan, std::uint64_t key) {
  aw_stalls_ = {plan, key, Channel::aw};
  w_stalls_ = {plan, key, Channel::w};
  b_stalls_ = {plan, key, Channel::b};
  dependencies_ = plan.bits_for(key, Channel::aw, Purpose::order);
  order_.seed(plan, key, Channel::b);
  idle_payload_.seed(plan, key, Channel::b, Purpose::idle_payload);
  if (bvalid_ == 0) idle_payload_.scramble();
  if (!aw_stalls_.are_on()) return;
  choose_dependency();
  aw_.ready = may_take_address() && aw_stalls_.ready(false) ? 1 : 0;
  w_.ready = may_take_data() && w_stalls_.ready(false) ? 1 : 0;
}

void WriteSide::enter_reset() {
  writes_.clear();
  responses_.clear();
  early_beats_.clear();
  aw_.forget();
  w_.forget();
  bvalid_ = 0;
  idle_payload_.scramble();
}

void WriteSide::leave_reset() {
  aw_.check_at_end_of_reset();
  w_.check_at_end_of_reset();
  drive_idle_readies();
}

// Inputs change only in a cycle in which something happens, so that a design can settle.
bool WriteSide::step() {
  if (aw_.took_place()) take_address();
  if (w_.took_place()) take_data();
  bool is_active = drive_readies();
  is_active |= drive_response();
  if (is_active && bvalid_ == 0) idle_payload_.scramble();
  if (is_active && aw_stalls_.are_on()) drive_idle_readies();
  is_in_use_ = (aw_.valid | w_.valid | bvalid_) != 0 || !writes_.empty() || !responses_.empty() ||
               !early_beats_.empty();
  return is_active;
}

// A dependency keeps addresses from running ahead of data, so it holds for some bursts at a time.
void WriteSide::choose_dependency() {
  constexpr std::array choices{Dependency::none,
                               Dependency::none,
                               Dependency::address_waits_for_data,
                               Dependency::address_waits_for_all_data,
                               Dependency::data_waits_for_address,
                               Dependency::each_waits_for_both};
  dependency_ = choices.at(dependencies_.below(choices.size()));
  aw_stalls_.choose_whether_ready_waits();
  w_stalls_.choose_whether_ready_waits();
}

// The data of the next address comes after that of each address which has been taken.
[[gnu::always_inline]] inline bool WriteSide::address_waits_for_data() const {
  switch (dependency_) {
    case Dependency::address_waits_for_data:
    case Dependency::each_waits_for_both:
      return !writes_.empty() || (early_beats_.empty() && !w_.is_waiting());
    case Dependency::address_waits_for_all_data:
      return !aw_.is_waiting() || early_beats_.size() < request_.beats();
    default:
      return false;
  }
}

[[gnu::always_inline]] inline bool WriteSide::data_waits_for_address() const {
  switch (dependency_) {
    case Dependency::data_waits_for_address:
      return writes_.empty();
    case Dependency::each_waits_for_both:
      return writes_.empty() && !aw_.is_waiting();
    default:
      return false;
  }
}

[[gnu::always_inline]] inline bool WriteSide::may_take_address() const {
  return writes_.size() + responses_.size() < PortState::max_bursts && !address_waits_for_data();
}

[[gnu::always_inline]] inline bool WriteSide::may_take_data() const {
  const bool has_space = early_beats_.empty() || early_beats_.size() < max_early_beats;
  return has_space && !data_waits_for_address();
}

[[gnu::always_inline]] inline bool WriteSide::drive_readies() {
  bool is_active = false;
  if (aw_.valid != 0) {
    is_active |= port_.drive_ready(aw_, Bin::awready_low, aw_stalls_, may_take_address());
  }
  if (w_.valid != 0)
    is_active |= port_.drive_ready(w_, Bin::wready_low, w_stalls_, may_take_data());
  return is_active;
}

// A ready may rise and fall as it likes while its valid is low.
void WriteSide::drive_idle_readies() {
  if (aw_.valid == 0) aw_.ready = may_take_address() && aw_stalls_.ready(false) ? 1 : 0;
  if (w_.valid == 0) w_.ready = may_take_data() && w_stalls_.ready(false) ? 1 : 0;
}

void WriteSide::take_address() {
  const Burst burst = request_.burst();
  writes_.push_back({burst, port_.memory.on_request(burst, true)});
  if (!early_beats_.empty()) {
    port_.bins.hit(Bin::data_taken_first);
  } else if (writes_.size() > 1 || (w_.valid & w_.ready) == 0) {
    port_.bins.hit(Bin::address_taken_first);
  }
  for (; !early_beats_.empty() && !writes_.empty(); early_beats_.pop_front()) {
    port_.memory.set_age_of_data(port_.cycle - early_beats_.front().cycle);
    take_beat(early_beats_.front().beat);
    port_.memory.set_age_of_data(0);
  }
  if (!aw_stalls_.are_on()) return;
  const bool is_mutual = dependency_ == Dependency::each_waits_for_both;
  if (is_mutual || dependency_ == Dependency::data_waits_for_address) {
    port_.bins.hit(Bin::wready_waited_for_awvalid);
  }
  if (dependency_ != Dependency::none && dependency_ != Dependency::data_waits_for_address) {
    port_.bins.hit(Bin::awready_waited_for_wvalid);
  }
  constexpr std::uint64_t bursts_per_dependency = 4;
  if (dependencies_.one_in(bursts_per_dependency)) choose_dependency();
}

[[gnu::always_inline]] inline void WriteSide::take_data() {
  const Beat beat{wdata_, strobes_of(wstrb_, port_.data_bytes, all_lanes_), wlast_, wid_};
  if (writes_.empty()) return keep_early_beat(beat);
  take_beat(beat);
}

void WriteSide::keep_early_beat(const Beat& beat) {
  EarlyBeat& early = early_beats_.emplace_back(EarlyBeat{beat, port_.cycle, {}});
  std::copy_n(beat.data, port_.data_bytes, early.data.begin());
  early.beat.data = early.data.data();
}

void WriteSide::check_beat(const Burst& burst, const Beat& beat) const {
  if (has_wid_ && beat.id != burst.id) {
    throw FinalFinding(
        {.kind = Kind::unsupported,
         .message = fmt::format(
             "{} is {} in a burst with ID {}; the memory does not take interleaved write data",
             signals_.name_of("wid"), beat.id, burst.id)});
  }
  if (has_wlast_ && (beat.last != 0) != (burst.beats_left == 1)) {
    broken("last", fmt::format("{} is {} on beat {} of {} of the burst at {:#x}",
                               signals_.name_of("wlast"), beat.last != 0 ? "high" : "low",
                               burst.beats + 1 - burst.beats_left, burst.beats, burst.start));
  }
  const Strobes allowed = lanes(burst.address & (port_.data_bytes - 1), burst.beat().size());
  if (wstrb_ != nullptr && (beat.strobes & ~allowed) != 0) {
    broken("strobe", fmt::format("{} is {:#x}, but the beat at {:#x} has only lanes {:#x}",
                                 signals_.name_of("wstrb"), beat.strobes, burst.address, allowed));
  }
}

void WriteSide::store(PendingBurst& write, std::uint64_t address,
                      std::span<const std::byte> bytes) {
  if (port_.memory.write(address, bytes)) {
    port_.counts.bytes_written += bytes.size();
  } else {
    write.error.response = Response::decode_error;
  }
}

void WriteSide::store_strobed(PendingBurst& write, const Beat& beat) {
  const std::uint64_t address = write.burst.address;
  const std::uint32_t first = address & (port_.data_bytes - 1);
  // Each run of strobed lanes is one access.
  std::uint32_t lane = first;
  Strobes strobes = (beat.strobes & lanes(first, write.burst.beat().size())) >> first;
  while (strobes != 0) {
    const std::uint32_t gap = count_low_zeros(strobes);
    strobes >>= gap;
    const std::uint32_t bytes = count_low_zeros(~strobes);
    lane += gap;
    store(write, address + (lane - first), {beat.data + lane, bytes});
    lane += bytes;
    strobes = strobes >> (bytes - 1) >> 1;  // there may be 128
  }
}

[[gnu::always_inline]] inline void WriteSide::take_beat(const Beat& beat) {
  PendingBurst& write = writes_.front();
  Burst& burst = write.burst;
  const bool is_plain = beat.strobes == all_lanes_ && burst.beat().size() == port_.data_bytes &&
                        (beat.last != 0) == (burst.beats_left == 1) && !has_wid_;
  if (is_plain) {
    store(write, burst.address, {beat.data, port_.data_bytes});
  } else {
    check_beat(burst, beat);
    store_strobed(write, beat);
  }
  burst.advance();
  if (burst.beats_left == 0) end_write();
}

void WriteSide::end_write() {
  PendingBurst& write = writes_.front();
  write.due = port_.cycle + b_stalls_.latency(port_.latency);
  if (order_.design_sees_ids() && !responses_.empty() &&
      responses_.back().burst.id != write.burst.id) {
    port_.bins.declare(Bin::responses_reordered);
  }
  responses_.push_back(write);
  writes_.pop_front();
}

// Returns whether it has done something, or will by itself.
[[gnu::always_inline]] inline bool WriteSide::drive_response() {
  if (bvalid_ > bready_) {
    port_.has_waited = true;
    return false;
  }
  const bool was_taken = std::exchange(bvalid_, 0) != 0;
  if (responses_.empty()) return was_taken;
  const std::size_t chosen = order_.choose(responses_);
  const PendingBurst& write = chosen == 0 ? responses_.front() : responses_[chosen];
  if (!port_.is_due(write)) return true;
  if (b_stalls_.stalled()) {
    port_.bins.hit(Bin::response_delayed);
    return true;
  }
  if (chosen != 0) port_.bins.hit(Bin::responses_reordered);
  idle_payload_.clear();
  bvalid_ = 1;
  bid_ = write.burst.id;
  bresp_ = static_cast<std::uint64_t>(write.error.response);
  responses_.erase(responses_.begin() + static_cast<std::ptrdiff_t>(chosen));
  order_.on_end_of_burst();
  return true;
}

OpenChannel WriteSide::wait_for_design() const {
  if (bvalid_ > bready_) return {"B", port_.waits("bvalid", "bready")};
  if (!writes_.empty()) {
    const Burst& burst = writes_.front().burst;
    return {"W", fmt::format("the write burst of {} at {:#x} lacks {} of its {} beats",
                             signals_.bus().name, burst.start, burst.beats_left, burst.beats)};
  }
  const auto forbidden_wait = [&](const char* ready, const char* valid) {
    return fmt::format("{0} waits for {1}, as AXI allows, so {1} must not wait for {0}",
                       signals_.name_of(ready), signals_.name_of(valid));
  };
  if (aw_.is_waiting() && address_waits_for_data())
    return {"W", forbidden_wait("awready", "wvalid")};
  if (w_.is_waiting() && data_waits_for_address())
    return {"AW", forbidden_wait("wready", "awvalid")};
  if (early_beats_.empty()) return {};
  return {"AW", fmt::format("{} beats of {} have no address", early_beats_.size(),
                            signals_.name_of("wdata"))};
}

OpenChannel WriteSide::wait_for_memory() const {
  if (aw_.is_waiting()) return {"AW", port_.waits("awvalid", "awready")};
  if (responses_.empty()) return {};
  return {"B", fmt::format("the burst at {:#x} has not had its response",
                           responses_.front().burst.start)};
}

}  // namespace presil::rtl
