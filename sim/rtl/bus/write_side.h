// The AW, W and B channels of the memory at a design's master port.
#pragma once

#include <array>
#include <deque>

#include "sim/rtl/bus/port_state.h"
#include "sim/rtl/bus/response_order.h"
#include "sim/rtl/bus/scrambler.h"

namespace presil::rtl {

// MemoryPort describes the calls.
class WriteSide {
 public:
  explicit WriteSide(PortState& port);

  void enter_reset();
  void leave_reset();
  void restart_stalls(const StallPlan& plan, std::uint64_t key);

  [[nodiscard]] bool is_in_use() const { return is_in_use_ || (aw_.valid | w_.valid) != 0; }
  bool step();

  [[nodiscard]] bool lacks_only_responses() const {
    return !responses_.empty() && writes_.empty() && early_beats_.empty() && !aw_.is_waiting() &&
           !w_.is_waiting();
  }
  [[nodiscard]] OpenChannel wait_for_design() const;
  [[nodiscard]] OpenChannel wait_for_memory() const;

 private:
  // What the readies wait for before they take the next burst. AXI lets a slave do any of these.
  enum class Dependency {
    none,
    address_waits_for_data,
    address_waits_for_all_data,
    data_waits_for_address,
    each_waits_for_both,
  };

  struct Beat {
    const std::byte* data;
    Strobes strobes;
    std::uint64_t last;
    std::uint64_t id;
  };
  // One that has come before its address.
  struct EarlyBeat {
    Beat beat;
    std::uint64_t cycle;
    std::array<std::byte, 128> data;
  };

  void choose_dependency();
  [[nodiscard]] bool address_waits_for_data() const;
  [[nodiscard]] bool data_waits_for_address() const;
  [[nodiscard]] bool may_take_address() const;
  [[nodiscard]] bool may_take_data() const;
  bool drive_readies();
  void drive_idle_readies();
  void take_address();
  void take_data();
  void keep_early_beat(const Beat& beat);
  void take_beat(const Beat& beat);
  void check_beat(const Burst& burst, const Beat& beat) const;
  void store(PendingBurst& write, std::uint64_t address, std::span<const std::byte> bytes);
  void store_strobed(PendingBurst& write, const Beat& beat);
  void end_write();
  bool drive_response();

  PortState& port_;
  Signals& signals_ = port_.signals;
  Strobes all_lanes_ = lanes(0, port_.data_bytes);
  Handshake aw_{signals_, "aw"};
  Handshake w_{signals_, "w"};
  AddressChannel request_{signals_, "aw"};
  const std::byte* wdata_ = signals_.bytes("wdata");
  const std::byte* wstrb_ = signals_.bytes("wstrb");
  const std::uint64_t& wlast_ = signals_("wlast");
  const std::uint64_t& wid_ = signals_("wid");
  bool has_wlast_ = signals_.bus().find("wlast") != nullptr;
  bool has_wid_ =
      signals_.bus().protocol == Protocol::axi3 && signals_.bus().find("wid") != nullptr;
  std::uint64_t& bvalid_ = signals_("bvalid");
  const std::uint64_t& bready_ = signals_("bready", 1);
  std::uint64_t& bid_ = signals_("bid");
  std::uint64_t& bresp_ = signals_("bresp");

  std::deque<PendingBurst> writes_;  // that lack data
  std::deque<PendingBurst> responses_;
  std::deque<EarlyBeat> early_beats_;
  bool is_in_use_ = false;
  Stalls aw_stalls_;
  Stalls w_stalls_;
  Stalls b_stalls_;
  RandomBits dependencies_;
  Dependency dependency_ = Dependency::none;
  ResponseOrder order_{signals_.bus().find("bid") != nullptr};
  Scrambler idle_payload_{signals_, "b"};
};

}  // namespace presil::rtl
