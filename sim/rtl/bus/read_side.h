// The AR and R channels of the memory at a design's master port.
#pragma once

#include <deque>
#include <vector>

#include "sim/rtl/bus/port_state.h"
#include "sim/rtl/bus/response_order.h"
#include "sim/rtl/bus/scrambler.h"

namespace presil::rtl {

// MemoryPort describes the calls.
class ReadSide {
 public:
  explicit ReadSide(PortState& port);

  void enter_reset();
  void leave_reset();
  void restart_stalls(const StallPlan& plan, std::uint64_t key);

  [[nodiscard]] bool is_in_use() const { return is_in_use_ || ar_.valid != 0; }
  bool step();

  [[nodiscard]] OpenChannel wait_for_design() const;
  [[nodiscard]] OpenChannel wait_for_memory() const;

 private:
  struct Read : PendingBurst {
    const std::byte* data = nullptr;  // from its first beat on; null if nothing is there
    std::uint64_t data_address = 0;
    std::vector<std::byte> copy = {};  // of the data, if other bursts may come between its beats
  };

  void take_address();
  void choose_next();
  void fetch(Read& read);
  void drive_beat(Read& read);
  void end_burst();
  bool drive_data();

  PortState& port_;
  Signals& signals_ = port_.signals;
  Handshake ar_{signals_, "ar"};
  AddressChannel request_{signals_, "ar"};
  std::uint64_t& rvalid_ = signals_("rvalid");
  const std::uint64_t& rready_ = signals_("rready", 1);
  std::byte* rdata_ = signals_.bytes("rdata");
  std::uint64_t& rid_ = signals_("rid");
  std::uint64_t& rresp_ = signals_("rresp");
  std::uint64_t& rlast_ = signals_("rlast");

  std::deque<Read> reads_;      // in the order of their requests
  Read* current_ = nullptr;     // the one that has the next beat, once that is chosen
  std::size_t current_at_ = 0;  // its index
  bool is_in_use_ = false;
  Stalls ar_stalls_;
  Stalls r_stalls_;
  ResponseOrder order_{signals_.bus().find("rid") != nullptr};
  Scrambler idle_payload_{signals_, "r"};
  Scrambler unused_lanes_{signals_, "rdata"};
};

}  // namespace presil::rtl
