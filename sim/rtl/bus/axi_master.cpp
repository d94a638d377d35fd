// The CPU at an AXI4-Lite, AXI4 or AXI3 slave port.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/rtl/bus/burst.h"
#include "sim/rtl/bus/cpu_channels.h"
#include "sim/rtl/bus/cpu_port.h"
#include "sim/rtl/bus/memory.h"

namespace presil::rtl {
namespace {

using Event = ResponseChannel::Event;
using Taking = ResponseChannel::Taking;

constexpr auto incrementing = static_cast<std::uint64_t>(Burst::Type::incrementing);
// With stalls: between a write's address and its data, and from a request to the taking of the
// response before it.
constexpr std::uint64_t max_cycles_apart = 8;
constexpr std::uint64_t one_left_waiting_in = 6;

class AxiMaster final : public CpuPort {
 public:
  AxiMaster(const Bus& bus, std::span<std::uint64_t> values, Bins bins, const bool& is_line_high)
      : signals_(bus, values), bins_(std::move(bins)), is_line_high_(is_line_high) {
    const auto declare = [&](std::initializer_list<Bin> list) {
      for (const Bin bin : list) bins_.declare(bin);
    };
    if (bus.can_write()) {
      declare({Bin::address_offered_first, Bin::data_offered_first, Bin::both_offered_together});
    }
    if (b_.has_ready()) declare({Bin::bready_low, Bin::write_behind_response});
    if (r_.has_ready()) declare({Bin::rready_low, Bin::read_behind_data});
  }

  void enter_reset() override {
    for (RequestChannel* request : {&ar_, &aw_, &w_}) request->withdraw();
    r_.enter_reset();
    b_.enter_reset();
    is_busy_ = false;
  }

  void leave_reset() override {
    r_.leave_reset();
    b_.leave_reset();
  }

  void restart_stalls(const StallPlan& plan, std::uint64_t key) override {
    ar_.restart_stalls(plan, key, Channel::lite_ar);
    aw_.restart_stalls(plan, key, Channel::lite_aw);
    w_.restart_stalls(plan, key, Channel::lite_w);
    r_.restart_stalls(plan, key, Channel::lite_r);
    b_.restart_stalls(plan, key, Channel::lite_b);
    unused_lanes_.seed(plan, key, Channel::lite_w, Purpose::unused_lanes);
    choices_ = plan.bits_for(key, Channel::lite_aw, Purpose::order);
    has_stalls_ = plan.percent != 0;
  }

  // AXI orders neither reads after writes nor writes after reads, so the CPU has to.
  void begin(const Access& access) override {
    access_ = access;
    is_busy_ = true;
    hasty_signal_.clear();
    ResponseChannel& other = access.writes ? r_ : b_;
    is_offered_ = false;
    if (other.is_left_waiting()) return other.take_within(0);
    offer();
  }

  bool step() override {
    if (!is_busy_ && !r_.is_in_use() && !b_.is_in_use()) return false;
    check_responses_are_due();
    bool is_active = ar_.step();
    is_active |= aw_.step();
    is_active |= w_.step();
    is_active |= step_response(r_, Bin::rready_low);
    is_active |= step_response(b_, Bin::bready_low);
    if (!is_active) return false;
    for (RequestChannel* request : {&ar_, &aw_, &w_}) request->scramble_if_idle();
    return true;
  }

  [[nodiscard]] bool is_busy() const override { return is_busy_; }

  [[nodiscard]] bool has_response_waiting() const override {
    return r_.is_left_waiting() || b_.is_left_waiting();
  }

  [[nodiscard]] std::string awaited_signal() const override {
    if (!access_.writes) return signals_.name_of(ar_.is_wanted() ? "arready" : "rvalid");
    if (aw_.is_wanted()) return signals_.name_of("awready");
    return signals_.name_of(w_.is_wanted() ? "wready" : "bvalid");
  }

  [[nodiscard]] std::string unusual_timing() const override {
    if (is_behind_response_) {
      return fmt::format("it came while the response before it waited for {}",
                         signals_.name_of(access_.writes ? "bready" : "rready"));
    }
    if (!access_.writes || aw_.cycles_late() == w_.cycles_late()) return "";
    return aw_.cycles_late() < w_.cycles_late() ? "its address came before its data"
                                                : "its data came before its address";
  }

  [[nodiscard]] std::string_view error() const override {
    if (response_ == Response::slave_error) return "SLVERR";
    return response_ == Response::decode_error ? "DECERR" : "";
  }

  [[nodiscard]] std::string_view hasty_signal() const override { return hasty_signal_; }

 private:
  [[nodiscard]] std::uint32_t first_lane() const { return access_.address % signals_.data_bytes(); }
  [[nodiscard]] bool may_delay() const { return has_stalls_ && !access_.is_prompt; }
  ResponseChannel& response_channel() { return access_.writes ? b_ : r_; }

  void drive_address(std::uint64_t& address, std::uint64_t& size, std::uint64_t& type) const {
    address = access_.address;
    size = std::countr_zero(access_.bytes.size());
    type = incrementing;
  }

  void drive_write_data() {
    std::memset(wdata_, 0, signals_.data_bytes());
    if (access_.bytes.size() != signals_.data_bytes()) unused_lanes_.scramble();
    std::ranges::copy(access_.bytes, wdata_ + first_lane());
    const Strobes strobes = (lanes(0, access_.bytes.size()) & access_.byte_enables) << first_lane();
    if (wstrb_ != nullptr) std::memcpy(wstrb_, &strobes, (signals_.data_bytes() + 7) / 8);
    wlast_ = 1;
  }

  std::uint32_t cycles_apart() { return 1 + choices_.below(max_cycles_apart); }

  void offer() {
    is_offered_ = true;
    if (access_.writes) {
      enum Late : std::uint8_t { neither, address, data, count };
      const std::uint64_t late = may_delay() ? choices_.below(count) : std::uint64_t{neither};
      aw_.offer(late == address ? cycles_apart() : 0, access_.is_prompt);
      w_.offer(late == data ? cycles_apart() : 0, access_.is_prompt);
    } else {
      ar_.offer(0, access_.is_prompt);
    }
    is_behind_response_ = response_channel().is_left_waiting();
    if (!is_behind_response_) return expect_response();
    response_channel().take_within(may_delay() ? max_cycles_apart + cycles_apart() : 0);
    bins_.hit(access_.writes ? Bin::write_behind_response : Bin::read_behind_data);
  }

  // A design may clear its interrupt as the response is taken, and no CPU would go on before that.
  void expect_response() {
    if (!may_delay()) return response_channel().expect(Taking::promptly);
    const bool is_taken_later = choices_.one_in(one_left_waiting_in) && !is_line_high_;
    response_channel().expect(is_taken_later ? Taking::later : Taking::with_stalls);
  }

  // Returns whether it has done something, or will by itself.
  bool step_response(ResponseChannel& channel, Bin if_waiting) {
    const Event event = channel.step();
    if (event == Event::waiting) {
      bins_.hit(if_waiting);
    } else if (event == Event::answered) {
      finish();
    } else if (event == Event::earlier_one_taken && is_busy_ && is_offered_) {
      expect_response();
    } else if (event == Event::earlier_one_taken && is_busy_) {
      offer();
    }
    return event != Event::none;
  }

  // Call it before the requests have seen this cycle.
  void check_responses_are_due() {
    const bool is_due = is_busy_ && is_offered_;
    if (r_.has_new_response()) {
      if (!is_due || access_.writes || ar_.remains()) {
        broken("early response",
               signals_.name_of("rvalid") + " is high before a read's address was taken");
      }
      if (ar_.is_wanted()) hasty_signal_ = signals_.name_of("rvalid");
    }
    if (b_.has_new_response()) {
      if (!is_due || !access_.writes || aw_.remains() || w_.remains()) {
        broken("early response", signals_.name_of("bvalid") +
                                     " is high before a write's address and data were taken");
      }
      if (aw_.is_wanted() || w_.is_wanted()) hasty_signal_ = signals_.name_of("bvalid");
    }
  }

  void finish() {
    is_busy_ = false;
    if (access_.writes) {
      const bool is_together = aw_.cycles_late() == w_.cycles_late();
      const Bin first = aw_.cycles_late() < w_.cycles_late() ? Bin::address_offered_first
                                                             : Bin::data_offered_first;
      bins_.hit(is_together ? Bin::both_offered_together : first);
      return take_response("b", bid_, bresp_);
    }
    if (rlast_ == 0) {
      broken("last", signals_.name_of("rlast") + " is low on the only beat of a read");
    }
    std::copy_n(rdata_ + first_lane(), access_.bytes.size(), access_.bytes.begin());
    take_response("r", rid_, rresp_);
  }

  void take_response(const std::string& channel, std::uint64_t id, std::uint64_t response) {
    if (id != 0) {
      broken("id", fmt::format("{} is {}, and the request had ID 0",
                               signals_.name_of(channel + "id"), id));
    }
    response_ = static_cast<Response>(response & 3);
    if (response_ == Response::exclusive_okay) {
      broken("response",
             signals_.name_of(channel + "resp") + " is EXOKAY, and the access was not exclusive");
    }
  }

  Signals signals_;
  Bins bins_;
  const bool& is_line_high_;
  RequestChannel ar_{signals_, "ar", [this] { drive_address(araddr_, arsize_, arburst_); }};
  RequestChannel aw_{signals_, "aw", [this] { drive_address(awaddr_, awsize_, awburst_); }};
  RequestChannel w_{signals_, "w", [this] { drive_write_data(); }};
  ResponseChannel r_{signals_, "r"};
  ResponseChannel b_{signals_, "b"};
  Scrambler unused_lanes_{signals_, "wdata"};
  RandomBits choices_;
  bool has_stalls_ = false;

  std::uint64_t& araddr_ = signals_("araddr");
  std::uint64_t& arsize_ = signals_("arsize");
  std::uint64_t& arburst_ = signals_("arburst");
  std::uint64_t& awaddr_ = signals_("awaddr");
  std::uint64_t& awsize_ = signals_("awsize");
  std::uint64_t& awburst_ = signals_("awburst");
  std::byte* wdata_ = signals_.bytes("wdata");
  std::byte* wstrb_ = signals_.bytes("wstrb");
  std::uint64_t& wlast_ = signals_("wlast");
  const std::byte* rdata_ = signals_.bytes("rdata");
  const std::uint64_t& rid_ = signals_("rid");
  const std::uint64_t& rresp_ = signals_("rresp");
  const std::uint64_t& rlast_ = signals_("rlast", 1);
  const std::uint64_t& bid_ = signals_("bid");
  const std::uint64_t& bresp_ = signals_("bresp");

  Access access_;
  bool is_busy_ = false;
  bool is_offered_ = false;
  bool is_behind_response_ = false;  // of the access before it
  Response response_ = Response::okay;
  std::string hasty_signal_;
};

}  // namespace

std::unique_ptr<CpuPort> make_axi_master(const Bus& bus, std::span<std::uint64_t> values, Bins bins,
                                         const bool& is_line_high) {
  return std::make_unique<AxiMaster>(bus, values, std::move(bins), is_line_high);
}

}  // namespace presil::rtl
