#include "sim/rtl/bus/read_side.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

namespace presil::rtl {

ReadSide::ReadSide(PortState& port) : port_(port) {
  if (!signals_.bus().can_read()) return;
  port_.bins.declare(Bin::arready_low);
  port_.bins.declare(Bin::read_data_paused);
}

void ReadSide::restart_stalls(const StallPlan& plan, std::uint64_t key) {
  ar_stalls_ = {plan, key, Channel::ar};
  r_stalls_ = {plan, key, Channel::r};
  order_.seed(plan, key, Channel::r);
  idle_payload_.seed(plan, key, Channel::r, Purpose::idle_payload);
  unused_lanes_.seed(plan, key, Channel::r, Purpose::unused_lanes);
  if (rvalid_ == 0) idle_payload_.scramble();
  if (ar_stalls_.are_on()) ar_.ready = ar_stalls_.ready(false) ? 1 : 0;
}

void ReadSide::enter_reset() {
  reads_.clear();
  current_ = nullptr;
  ar_.forget();
  rvalid_ = 0;
  idle_payload_.scramble();
}

void ReadSide::leave_reset() {
  ar_.check_at_end_of_reset();
  ar_.ready = ar_stalls_.ready(false) ? 1 : 0;
}

// Inputs change only in a cycle in which something happens, so that a design can settle.
bool ReadSide::step() {
  if (ar_.took_place()) take_address();
  bool is_active = false;
  if (ar_.valid != 0) {
    const bool has_space = reads_.size() < PortState::max_bursts;
    is_active = port_.drive_ready(ar_, Bin::arready_low, ar_stalls_, has_space);
  }
  is_active |= drive_data();
  if (is_active && rvalid_ == 0) idle_payload_.scramble();
  if (is_active && ar_stalls_.are_on() && ar_.valid == 0) {
    ar_.ready = reads_.size() < PortState::max_bursts && ar_stalls_.ready(false) ? 1 : 0;
  }
  is_in_use_ = (ar_.valid | rvalid_) != 0 || !reads_.empty();
  return is_active;
}

void ReadSide::take_address() {
  const Burst burst = request_.burst();
  if (order_.design_sees_ids() && !reads_.empty() && reads_.back().burst.id != burst.id) {
    port_.bins.declare(Bin::reads_reordered);
    if (burst.beats > 1) port_.bins.declare(Bin::reads_interleaved);
  }
  const ErrorResponse error = port_.memory.on_request(burst, false);
  reads_.push_back({{burst, error, port_.cycle + r_stalls_.latency(port_.latency)}});
  ar_stalls_.choose_whether_ready_waits();
}

// Leaves no burst chosen if the one whose turn it is has no data yet.
void ReadSide::choose_next() {
  current_at_ = order_.choose(reads_);
  Read& read = reads_[current_at_];
  if (!port_.is_due(read)) return;
  current_ = &read;
  if (current_at_ == 0) return;
  const Burst& oldest = reads_.front().burst;
  port_.bins.hit(oldest.has_begun() ? Bin::reads_interleaved : Bin::reads_reordered);
}

// The memory's bytes are valid only until it is asked for others.
void ReadSide::fetch(Read& read) {
  const Range extent = read.burst.extent();
  read.data = port_.memory.for_reading(extent);
  read.data_address = extent.begin;
  if (read.data == nullptr || !order_.interleaves()) return;
  read.copy.assign(read.data, read.data + extent.size());
  read.data = read.copy.data();
}

[[gnu::always_inline]] inline void ReadSide::drive_beat(Read& read) {
  Burst& burst = read.burst;
  if (!burst.has_begun()) fetch(read);
  idle_payload_.clear();
  const std::uint64_t bytes = burst.beat().size();
  if (bytes != port_.data_bytes || read.data == nullptr) [[unlikely]] {
    std::memset(rdata_, 0, port_.data_bytes);
    unused_lanes_.scramble();
  }
  Response response = Response::decode_error;
  if (read.data != nullptr) {
    copy_beat(rdata_ + (burst.address & (port_.data_bytes - 1)),
              read.data + (burst.address - read.data_address), bytes);
    port_.counts.bytes_read += bytes;
    const bool is_erring_beat = read.error.beat == burst.beats - burst.beats_left;
    response = is_erring_beat ? read.error.response : Response::okay;
  }
  rvalid_ = 1;
  rid_ = burst.id;
  rresp_ = static_cast<std::uint64_t>(response);
  rlast_ = burst.beats_left == 1 ? 1 : 0;
  burst.advance();
}

void ReadSide::end_burst() {
  reads_.erase(reads_.begin() + static_cast<std::ptrdiff_t>(current_at_));
  current_ = nullptr;
  order_.on_end_of_burst();
}

// Returns whether it has done something, or will by itself.
[[gnu::always_inline]] inline bool ReadSide::drive_data() {
  if (rvalid_ > rready_) {
    port_.has_waited = true;
    return false;
  }
  const bool was_taken = std::exchange(rvalid_, 0) != 0;
  if (current_ == nullptr) {
    if (reads_.empty()) return was_taken;
    choose_next();
    if (current_ == nullptr) return true;
  }
  if (r_stalls_.stalled()) {
    port_.bins.hit(Bin::read_data_paused);
    return true;
  }
  drive_beat(*current_);
  if (current_->burst.beats_left == 0) {
    end_burst();
  } else if (order_.interleaves()) {
    current_ = nullptr;
  }
  return true;
}

OpenChannel ReadSide::wait_for_design() const {
  if (rvalid_ <= rready_) return {};
  std::string text = port_.waits("rvalid", "rready");
  if (current_at_ != 0) {
    text +=
        fmt::format(", with data of ID {} that has overtaken an older burst, as AXI allows", rid_);
  }
  return {"R", text};
}

OpenChannel ReadSide::wait_for_memory() const {
  if (reads_.empty()) return {};
  return {"R",
          fmt::format("the burst at {:#x} has not had all its data", reads_.front().burst.start)};
}

}  // namespace presil::rtl
