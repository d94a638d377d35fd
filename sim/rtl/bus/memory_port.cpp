#include "sim/rtl/bus/memory_port.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "models/base/finding.h"

namespace presil::rtl {
namespace {

constexpr std::uint64_t decode_error = 3;
// Of bursts on a channel, and of beats that have come before their address. The port then waits.
constexpr std::size_t max_bursts = 256;
constexpr std::size_t max_early_beats = 4096;

std::uint32_t count_low_zeros(Strobes bits) {
  const auto low = static_cast<std::uint64_t>(bits);
  return low != 0 ? std::countr_zero(low)
                  : 64 + std::countr_zero(static_cast<std::uint64_t>(bits >> 64));
}

std::uint32_t bit_if(bool is_set, Channel channel) {
  return (is_set ? 1U : 0U) << static_cast<unsigned>(channel);
}

}  // namespace

MemoryPort::MemoryPort(const Bus& bus, std::span<std::uint64_t> values, Memory& memory,
                       const StallPlan& stalls, std::uint64_t index)
    : signals_(bus, values), memory_(memory), data_bytes_(signals_.data_bytes()) {
  seed_stalls(stalls, index);
}

void MemoryPort::seed_stalls(const StallPlan& stalls, std::uint64_t index) {
  ar_stalls_ = {stalls, index, Channel::ar};
  r_stalls_ = {stalls, index, Channel::r};
  aw_stalls_ = {stalls, index, Channel::aw};
  w_stalls_ = {stalls, index, Channel::w};
  b_stalls_ = {stalls, index, Channel::b};
}

void MemoryPort::restart_stalls(const StallPlan& stalls, std::uint64_t index) {
  if (stalls.percent == 0) return;
  seed_stalls(stalls, index);
  ar_.ready = ar_stalls_.ready(false) ? 1 : 0;
  aw_.ready = aw_stalls_.ready(false) ? 1 : 0;
  w_.ready = w_stalls_.ready(false) ? 1 : 0;
}

void MemoryPort::enter_reset() {
  reads_.clear();
  writes_.clear();
  responses_.clear();
  early_beats_.clear();
  for (Handshake* channel : {&ar_, &aw_, &w_}) channel->forget();
  rvalid_ = bvalid_ = 0;
}

void MemoryPort::leave_reset() {
  for (Handshake* channel : {&ar_, &aw_, &w_}) {
    channel->check_at_end_of_reset();
    channel->ready = 1;
  }
}

// A ready changes only after a cycle with a valid, so that an idle port's inputs are still. Returns
// whether the channel has done something, or will by itself.
[[gnu::always_inline]] inline bool MemoryPort::drive_ready(Handshake& channel, Channel name,
                                                           Stalls& stalls, bool has_space) {
  const bool was_ready = channel.ready != 0;
  waiting_channels_ |= bit_if(!was_ready, name);
  channel.ready = has_space && stalls.ready(!was_ready) ? 1 : 0;
  return has_space || was_ready;
}

bool MemoryPort::step_in_use() {
  ++cycle_;
  waiting_channels_ = 0;
  if (ar_.took_place()) take_read_address();
  if (aw_.took_place()) take_write_address();
  if (w_.took_place()) take_write_data();

  bool is_active = false;
  if (ar_.valid != 0) {
    is_active |= drive_ready(ar_, Channel::ar, ar_stalls_, reads_.size() < max_bursts);
  }
  if (aw_.valid != 0) {
    const bool has_space = writes_.size() + responses_.size() < max_bursts;
    is_active |= drive_ready(aw_, Channel::aw, aw_stalls_, has_space);
  }
  if (w_.valid != 0) {
    const bool has_space = early_beats_.empty() || early_beats_.size() < max_early_beats;
    is_active |= drive_ready(w_, Channel::w, w_stalls_, has_space);
  }
  is_active |= drive_read_data();
  is_active |= drive_response();

  is_in_use_ = !reads_.empty() || !writes_.empty() || !responses_.empty() ||
               (ar_.valid | aw_.valid | w_.valid | rvalid_ | bvalid_) != 0;
  ++counts.busy_cycles;
  if (waiting_channels_ != 0) {
    ++counts.stall_cycles;
    stalled_channels |= waiting_channels_;
  }
  return is_active;
}

void MemoryPort::take_read_address() {
  reads_.push_back({read_request_.burst(), cycle_ + latency_ + r_stalls_.extra_latency(latency_)});
  reads_.back().error = memory_.on_request(reads_.back().burst, false);
}

void MemoryPort::take_write_address() {
  writes_.push_back({write_request_.burst()});
  writes_.back().error = memory_.on_request(writes_.back().burst, true);
  for (; !early_beats_.empty() && !writes_.empty(); early_beats_.pop_front()) {
    const EarlyBeat& beat = early_beats_.front();
    take_beat(beat.data.data(), beat.strobes, beat.last, beat.id);
  }
}

[[gnu::always_inline]] inline void MemoryPort::take_write_data() {
  const Strobes strobes = strobes_of(wstrb_, data_bytes_, all_lanes_);
  if (writes_.empty()) return keep_early_beat(strobes);
  take_beat(wdata_, strobes, wlast_, wid_);
}

void MemoryPort::keep_early_beat(Strobes strobes) {
  EarlyBeat& beat = early_beats_.emplace_back(EarlyBeat{{}, strobes, wlast_, wid_});
  std::copy_n(wdata_, data_bytes_, beat.data.begin());
}

void MemoryPort::check_beat(const Burst& burst, Strobes strobes, std::uint64_t last,
                            std::uint64_t id) const {
  if (has_wid_ && id != burst.id) {
    throw FinalFinding(
        {.kind = Kind::unsupported,
         .message = fmt::format(
             "{} is {} in a burst with ID {}; the memory does not take interleaved write data",
             signals_.name_of("wid"), id, burst.id)});
  }
  if (has_wlast_ && (last != 0) != (burst.beats_left == 1)) {
    broken("last", fmt::format("{} is {} on beat {} of {} of the burst at {:#x}",
                               signals_.name_of("wlast"), last != 0 ? "high" : "low",
                               burst.beats + 1 - burst.beats_left, burst.beats, burst.start));
  }
  const Strobes allowed = lanes(burst.address & (data_bytes_ - 1), burst.beat().size());
  if (wstrb_ != nullptr && (strobes & ~allowed) != 0) {
    broken("strobe", fmt::format("{} is {:#x}, but the beat at {:#x} has only lanes {:#x}",
                                 signals_.name_of("wstrb"), strobes, burst.address, allowed));
  }
}

void MemoryPort::store(Pending& write, std::uint64_t address, const std::byte* data,
                       std::uint32_t bytes) {
  if (memory_.write(address, {data, bytes})) {
    counts.bytes_written += bytes;
  } else {
    write.has_failed = true;
  }
}

void MemoryPort::store_strobed(Pending& write, const std::byte* data, Strobes strobes) {
  const std::uint64_t address = write.burst.address;
  const std::uint32_t first = address & (data_bytes_ - 1);
  // Each run of strobed lanes is one access.
  std::uint32_t lane = first;
  for (strobes = (strobes & lanes(first, write.burst.beat().size())) >> first; strobes != 0;) {
    const std::uint32_t gap = count_low_zeros(strobes);
    strobes >>= gap;
    const std::uint32_t bytes = count_low_zeros(~strobes);
    lane += gap;
    store(write, address + (lane - first), data + lane, bytes);
    lane += bytes;
    strobes = strobes >> (bytes - 1) >> 1;  // there may be 128
  }
}

[[gnu::always_inline]] inline void MemoryPort::take_beat(const std::byte* data, Strobes strobes,
                                                         std::uint64_t last, std::uint64_t id) {
  Pending& write = writes_.front();
  Burst& burst = write.burst;
  const bool is_plain = strobes == all_lanes_ && burst.beat().size() == data_bytes_ &&
                        (last != 0) == (burst.beats_left == 1) && !has_wid_;
  if (is_plain) {
    store(write, burst.address, data, data_bytes_);
  } else {
    check_beat(burst, strobes, last, id);
    store_strobed(write, data, strobes);
  }
  burst.advance();
  if (burst.beats_left == 0) end_write();
}

void MemoryPort::end_write() {
  Pending& write = writes_.front();
  write.due = cycle_ + latency_ + b_stalls_.extra_latency(latency_);
  responses_.push_back(write);
  writes_.pop_front();
}

[[gnu::always_inline]] inline bool MemoryPort::is_held_up(const Pending& next, Channel name,
                                                          Stalls& stalls) {
  if (next.due > cycle_ + 1) return true;
  if (!stalls.stalled()) return false;
  stalled_channels |= bit_if(true, name);
  return true;
}

// These two return whether they have done something, or will by themselves.
[[gnu::always_inline]] inline bool MemoryPort::drive_read_data() {
  if (rvalid_ > rready_) {
    waiting_channels_ |= bit_if(true, Channel::r);
    return false;
  }
  const bool was_taken = std::exchange(rvalid_, 0) != 0;
  if (reads_.empty()) return was_taken;
  Pending& read = reads_.front();
  if (is_held_up(read, Channel::r, r_stalls_)) return true;
  Burst& burst = read.burst;
  if (burst.beats_left == burst.beats) {
    const Range extent = burst.extent();
    read.data = memory_.for_reading(extent);
    read.data_address = extent.begin;
  }
  const std::uint64_t bytes = burst.beat().size();
  if (bytes != data_bytes_ || read.data == nullptr) std::memset(rdata_, 0, data_bytes_);
  if (read.data != nullptr) {
    copy_beat(rdata_ + (burst.address & (data_bytes_ - 1)),
              read.data + (burst.address - read.data_address), bytes);
    counts.bytes_read += bytes;
  }
  rvalid_ = 1;
  rid_ = burst.id;
  rresp_ = read.data != nullptr ? 0 : decode_error;
  if (read.data != nullptr && read.error.beat == burst.beats - burst.beats_left) {
    rresp_ = static_cast<std::uint64_t>(read.error.response);
  }
  rlast_ = burst.beats_left == 1 ? 1 : 0;
  burst.advance();
  if (burst.beats_left == 0) reads_.pop_front();
  return true;
}

[[gnu::always_inline]] inline bool MemoryPort::drive_response() {
  if (bvalid_ > bready_) {
    waiting_channels_ |= bit_if(true, Channel::b);
    return false;
  }
  const bool was_taken = std::exchange(bvalid_, 0) != 0;
  if (responses_.empty()) return was_taken;
  const Pending& write = responses_.front();
  if (is_held_up(write, Channel::b, b_stalls_)) return true;
  bvalid_ = 1;
  bid_ = write.burst.id;
  bresp_ = write.has_failed ? decode_error : static_cast<std::uint64_t>(write.error.response);
  responses_.pop_front();
  return true;
}

MemoryPort::Wait MemoryPort::wait_for_design() const {
  const auto waits = [&](const char* valid, const char* ready) {
    return fmt::format("{} waits for {}", signals_.name_of(valid), signals_.name_of(ready));
  };
  if (rvalid_ > rready_) return {"R", waits("rvalid", "rready")};
  if (bvalid_ > bready_) return {"B", waits("bvalid", "bready")};
  if (!writes_.empty()) {
    const Burst& burst = writes_.front().burst;
    return {"W", fmt::format("the write burst of {} at {:#x} lacks {} of its {} beats",
                             signals_.bus().name, burst.start, burst.beats_left, burst.beats)};
  }
  if (early_beats_.empty()) return {};
  return {"AW", fmt::format("{} beats of {} have no address", early_beats_.size(),
                            signals_.name_of("wdata"))};
}

std::string MemoryPort::unfinished() const { return wait_for_design().text; }

std::string MemoryPort::open_transaction() const {
  if (const Wait wait = wait_for_design(); !wait.text.empty()) {
    return fmt::format("channel {}: {}", wait.channel, wait.text);
  }
  if (!responses_.empty()) {
    return fmt::format("channel B: the burst at {:#x} has not had its response",
                       responses_.front().burst.start);
  }
  if (reads_.empty()) return "";
  return fmt::format("channel R: the burst at {:#x} has not had all its data",
                     reads_.front().burst.start);
}

}  // namespace presil::rtl
