#include "sim/rtl/bus/memory_port.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "models/base/finding.h"

namespace presil::rtl {
namespace {

constexpr std::uint64_t decode_error = 3;
// Of bursts on a channel, and of beats that have come before their address. The port then waits.
constexpr std::size_t max_bursts = 256;
constexpr std::size_t max_early_beats = 4096;

// A ready changes only after a cycle with a valid, so that an idle port's inputs are still.
void drive_ready(Handshake& channel, Stalls& stalls, bool has_space) {
  if (channel.valid != 0) channel.ready = has_space && stalls.ready(channel.ready == 0) ? 1 : 0;
}

std::uint32_t bit_if(bool is_set, Channel channel) {
  return (is_set ? 1U : 0U) << static_cast<unsigned>(channel);
}

}  // namespace

MemoryPort::MemoryPort(const Bus& bus, std::span<std::uint64_t> values, Memory& memory,
                       std::uint32_t latency, const StallPlan& stalls, std::uint64_t index)
    : signals_(bus, values),
      memory_(memory),
      data_bytes_(signals_.data_bytes()),
      latency_(latency) {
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

bool MemoryPort::step_in_use() {
  ++cycle_;
  const std::uint32_t waiting =
      bit_if(ar_.valid > ar_.ready, Channel::ar) | bit_if(aw_.valid > aw_.ready, Channel::aw) |
      bit_if(w_.valid > w_.ready, Channel::w) | bit_if(rvalid_ > rready_, Channel::r) |
      bit_if(bvalid_ > bready_, Channel::b);
  if (ar_.took_place()) {
    reads_.push_back(
        {read_request_.burst(), cycle_ + latency_ + r_stalls_.extra_latency(latency_)});
    memory_.on_request(reads_.back().burst, false);
  }
  if (aw_.took_place()) take_write_address();
  if (w_.took_place()) take_write_data();

  const bool may_read = reads_.size() < max_bursts;
  const bool may_write = writes_.size() + responses_.size() < max_bursts;
  const bool may_take_data = early_beats_.size() < max_early_beats;
  bool is_active = (ar_.valid != 0 && (may_read || ar_.ready != 0)) ||
                   (aw_.valid != 0 && (may_write || aw_.ready != 0)) ||
                   (w_.valid != 0 && (may_take_data || w_.ready != 0));
  if (rvalid_ <= rready_) is_active |= drive_read_data();
  if (bvalid_ <= bready_) is_active |= drive_response();
  const bool has_request = (ar_.valid | aw_.valid | w_.valid) != 0;
  drive_ready(ar_, ar_stalls_, may_read);
  drive_ready(aw_, aw_stalls_, may_write);
  drive_ready(w_, w_stalls_, may_take_data);

  is_in_use_ = has_request || (rvalid_ | bvalid_) != 0 || !reads_.empty() || !writes_.empty() ||
               !responses_.empty();
  ++counts.busy_cycles;
  counts.stall_cycles += waiting != 0 ? 1 : 0;
  stalled_channels |= waiting;
  return is_active;
}

void MemoryPort::take_write_address() {
  writes_.push_back({write_request_.burst()});
  memory_.on_request(writes_.back().burst, true);
  for (; !early_beats_.empty() && !writes_.empty(); early_beats_.pop_front()) {
    const EarlyBeat& beat = early_beats_.front();
    take_beat(beat.data.data(), beat.strobes, beat.last, beat.id);
  }
}

void MemoryPort::take_write_data() {
  const Strobes strobes = strobes_of(wstrb_, data_bytes_);
  if (!writes_.empty()) return take_beat(wdata_, strobes, wlast_, wid_);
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

void MemoryPort::take_beat(const std::byte* data, Strobes strobes, std::uint64_t last,
                           std::uint64_t id) {
  Pending& write = writes_.front();
  Burst& burst = write.burst;
  check_beat(burst, strobes, last, id);
  const std::uint32_t first = burst.address & (data_bytes_ - 1);
  const auto bytes = static_cast<std::uint32_t>(burst.beat().size());
  const Strobes all = lanes(first, bytes);
  if ((strobes & all) == all) {
    store(write, burst.address, data + first, bytes);
  } else {
    const auto is_strobed = [&](std::uint32_t i) { return (strobes & lanes(first + i, 1)) != 0; };
    for (std::uint32_t begin = 0; begin < bytes; ++begin) {
      std::uint32_t end = begin;
      while (end < bytes && is_strobed(end)) ++end;
      if (end != begin) store(write, burst.address + begin, data + first + begin, end - begin);
      begin = end;
    }
  }
  burst.advance();
  if (burst.beats_left != 0) return;
  write.due = cycle_ + latency_ + b_stalls_.extra_latency(latency_);
  responses_.push_back(write);
  writes_.pop_front();
}

// These two return whether they have done something, or will by themselves.
bool MemoryPort::drive_read_data() {
  const bool was_taken = std::exchange(rvalid_, 0) != 0;
  if (reads_.empty()) return was_taken;
  Pending& read = reads_.front();
  if (read.due > cycle_ + 1) return true;
  if (r_stalls_.stalled()) {
    stalled_channels |= bit_if(true, Channel::r);
    return true;
  }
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
  rlast_ = burst.beats_left == 1 ? 1 : 0;
  burst.advance();
  if (burst.beats_left == 0) reads_.pop_front();
  return true;
}

bool MemoryPort::drive_response() {
  const bool was_taken = std::exchange(bvalid_, 0) != 0;
  if (responses_.empty()) return was_taken;
  const Pending& write = responses_.front();
  if (write.due > cycle_ + 1) return true;
  if (b_stalls_.stalled()) {
    stalled_channels |= bit_if(true, Channel::b);
    return true;
  }
  bvalid_ = 1;
  bid_ = write.burst.id;
  bresp_ = write.has_failed ? decode_error : 0;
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
