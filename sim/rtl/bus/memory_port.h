// Memory at a design's AXI master port. Without stalls it takes every request at once, and answers
// in order: a read's first beat, and a write's response, come `latency` cycles later.
#pragma once

#include <array>
#include <deque>

#include "sim/rtl/axi/stalls.h"
#include "sim/rtl/bus/burst.h"
#include "sim/rtl/bus/handshake.h"
#include "sim/rtl/bus/memory.h"

namespace presil::rtl {

class MemoryPort {
 public:
  // `index` tells this port's stalls from another's.
  MemoryPort(const Bus& bus, std::span<std::uint64_t> values, Memory& memory,
             const StallPlan& stalls, std::uint64_t index);

  // Forgets the bursts that are under way.
  void enter_reset();
  // Throws FinalFinding.
  void leave_reset();
  // Its stalls start again, as those of the port with that index.
  void restart_stalls(const StallPlan& stalls, std::uint64_t index);

  // Takes what was transferred in the latest cycle, and drives the inputs of the next. Returns
  // false if nothing happened, and nothing will until the design acts. Throws FinalFinding.
  bool step() {
    if ((ar_.valid | aw_.valid | w_.valid) == 0 && !is_in_use_) return false;
    return step_in_use();
  }

  // What the memory waits for from the design, or nothing.
  [[nodiscard]] std::string unfinished() const;

  // Which channel is part-way through a transaction, whichever side it waits for; or nothing.
  [[nodiscard]] std::string open_transaction() const;

  [[nodiscard]] std::uint32_t data_bytes() const { return data_bytes_; }
  [[nodiscard]] std::uint32_t latency() const { return latency_; }
  // For the bursts from now on.
  void set_latency(std::uint32_t cycles) { latency_ = cycles; }

  MasterCounts counts;
  std::uint32_t stalled_channels = 0;  // bit N: a transfer was held up on Channel N

 private:
  struct Pending {
    Burst burst;
    std::uint64_t due = 0;
    const std::byte* data = nullptr;  // of a read, from its first beat on
    std::uint64_t data_address = 0;
    bool has_failed = false;
    ErrorResponse error = {};
  };
  struct EarlyBeat {
    std::array<std::byte, 128> data;
    Strobes strobes;
    std::uint64_t last;
    std::uint64_t id;
  };

  struct Wait {
    std::string_view channel;
    std::string text;
  };

  void seed_stalls(const StallPlan& stalls, std::uint64_t index);
  [[nodiscard]] Wait wait_for_design() const;
  bool step_in_use();
  bool drive_ready(Handshake& channel, Channel name, Stalls& stalls, bool has_space);
  void take_read_address();
  void take_write_address();
  void take_write_data();
  void keep_early_beat(Strobes strobes);
  void take_beat(const std::byte* data, Strobes strobes, std::uint64_t last, std::uint64_t id);
  void check_beat(const Burst& burst, Strobes strobes, std::uint64_t last, std::uint64_t id) const;
  void store(Pending& write, std::uint64_t address, const std::byte* data, std::uint32_t bytes);
  void store_strobed(Pending& write, const std::byte* data, Strobes strobes);
  void end_write();
  bool is_held_up(const Pending& next, Channel name, Stalls& stalls);
  bool drive_read_data();
  bool drive_response();

  Signals signals_;
  Memory& memory_;
  std::uint32_t data_bytes_;
  Strobes all_lanes_ = lanes(0, data_bytes_);
  std::uint32_t latency_ = 1;
  std::uint32_t waiting_channels_ = 0;  // whose valid waited for its ready in the latest cycle
  std::uint64_t cycle_ = 0;             // counts only while the port is in use
  bool is_in_use_ = false;

  Handshake ar_{signals_, "ar"};
  Handshake aw_{signals_, "aw"};
  Handshake w_{signals_, "w"};
  AddressChannel read_request_{signals_, "ar"};
  AddressChannel write_request_{signals_, "aw"};
  const std::byte* wdata_ = signals_.bytes("wdata");
  const std::byte* wstrb_ = signals_.bytes("wstrb");
  const std::uint64_t& wlast_ = signals_("wlast");
  const std::uint64_t& wid_ = signals_("wid");
  bool has_wlast_ = signals_.bus().find("wlast") != nullptr;
  bool has_wid_ =
      signals_.bus().protocol == Protocol::axi3 && signals_.bus().find("wid") != nullptr;
  std::uint64_t& rvalid_ = signals_("rvalid");
  const std::uint64_t& rready_ = signals_("rready", 1);
  std::byte* rdata_ = signals_.bytes("rdata");
  std::uint64_t& rid_ = signals_("rid");
  std::uint64_t& rresp_ = signals_("rresp");
  std::uint64_t& rlast_ = signals_("rlast");
  std::uint64_t& bvalid_ = signals_("bvalid");
  const std::uint64_t& bready_ = signals_("bready", 1);
  std::uint64_t& bid_ = signals_("bid");
  std::uint64_t& bresp_ = signals_("bresp");

  std::deque<Pending> reads_;
  std::deque<Pending> writes_;
  std::deque<Pending> responses_;
  std::deque<EarlyBeat> early_beats_;  // data may come before its address
  Stalls ar_stalls_;
  Stalls r_stalls_;
  Stalls aw_stalls_;
  Stalls w_stalls_;
  Stalls b_stalls_;
};

}  // namespace presil::rtl
