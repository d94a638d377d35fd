// The CPU at an AXI4-Lite, AXI4 or AXI3 slave port.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "sim/rtl/bus/burst.h"
#include "sim/rtl/bus/cpu_port.h"
#include "sim/rtl/bus/handshake.h"

namespace presil::rtl {
namespace {

// A channel that the CPU drives. With stalls its valid may rise late.
struct Offer {
  std::uint64_t& valid;
  const std::uint64_t& ready;
  Stalls stalls = {};
  bool is_wanted = false;

  void raise(bool is_prompt = false) {
    is_wanted = true;
    valid = !is_prompt && stalls.stalled() ? 0 : 1;
  }

  // Before step(): is it still to be taken after this cycle?
  [[nodiscard]] bool remains() const { return is_wanted && (valid & ready) == 0; }

  // Returns whether it has changed, or will by itself.
  bool step() {
    if (!is_wanted || valid > ready) return false;
    if (valid == 0) {
      raise();
    } else {
      valid = 0;
      is_wanted = false;
    }
    return true;
  }
};

class AxiMaster final : public CpuPort {
 public:
  AxiMaster(const Bus& bus, std::span<std::uint64_t> values) : signals_(bus, values) {
    signals_("arburst") = signals_("awburst") =
        static_cast<std::uint64_t>(Burst::Type::incrementing);
    signals_("wlast") = 1;
  }

  void leave_reset() override {
    r_.check_at_end_of_reset();
    b_.check_at_end_of_reset();
    r_.ready = b_.ready = 1;
  }

  void restart_stalls(const StallPlan& stalls, std::uint64_t index) override {
    ar_.stalls = {stalls, index, Channel::lite_ar};
    aw_.stalls = {stalls, index, Channel::lite_aw};
    w_.stalls = {stalls, index, Channel::lite_w};
    r_stalls_ = {stalls, index, Channel::lite_r};
    b_stalls_ = {stalls, index, Channel::lite_b};
  }

  void begin(const Access& access) override {
    access_ = access;
    is_busy_ = true;
    hasty_signal_.clear();
    const std::uint64_t size = std::countr_zero(access.bytes.size());
    if (!access.writes) {
      araddr_ = access.address;
      arsize_ = size;
      ar_.raise(access.is_prompt);
      if (has_rready_) r_.ready = access.is_prompt || r_stalls_.ready(false) ? 1 : 0;
      return;
    }
    awaddr_ = access.address;
    awsize_ = size;
    std::memset(wdata_, 0, signals_.data_bytes());
    std::ranges::copy(access.bytes, wdata_ + first_lane());
    const Strobes strobes = (lanes(0, access.bytes.size()) & access.byte_enables) << first_lane();
    if (wstrb_ != nullptr) std::memcpy(wstrb_, &strobes, (signals_.data_bytes() + 7) / 8);
    aw_.raise(access.is_prompt);
    w_.raise(access.is_prompt);
    if (has_bready_) b_.ready = access.is_prompt || b_stalls_.ready(false) ? 1 : 0;
  }

  bool step() override {
    if (!is_busy_ && (r_.valid | b_.valid) == 0) return false;
    check_responses_are_due();
    bool is_active = ar_.step();
    is_active |= aw_.step();
    is_active |= w_.step();
    if (r_.took_place()) {
      finish_read();
    } else if (b_.took_place()) {
      finish("b", bid_, bresp_);
    } else if (r_.valid != 0) {
      r_.ready = r_stalls_.ready(true) ? 1 : 0;
    } else if (b_.valid != 0) {
      b_.ready = b_stalls_.ready(true) ? 1 : 0;
    } else {
      return is_active;
    }
    return true;
  }

  [[nodiscard]] bool is_busy() const override { return is_busy_; }

  [[nodiscard]] std::string awaited_signal() const override {
    if (!access_.writes) return signals_.name_of(ar_.is_wanted ? "arready" : "rvalid");
    if (aw_.is_wanted) return signals_.name_of("awready");
    return signals_.name_of(w_.is_wanted ? "wready" : "bvalid");
  }

  [[nodiscard]] std::string_view error() const override {
    constexpr std::array<std::string_view, 4> errors{"", "", "SLVERR", "DECERR"};
    return errors.at(response_);
  }

  [[nodiscard]] std::string_view hasty_signal() const override { return hasty_signal_; }

 private:
  [[nodiscard]] std::uint32_t first_lane() const { return access_.address % signals_.data_bytes(); }

  // Call it before the offers have seen this cycle.
  void check_responses_are_due() {
    if (r_.valid != 0 && (!is_busy_ || access_.writes || ar_.remains())) {
      broken("early response",
             signals_.name_of("rvalid") + " is high before a read's address was taken");
    }
    if (b_.valid != 0 && (!is_busy_ || !access_.writes || aw_.remains() || w_.remains())) {
      broken("early response",
             signals_.name_of("bvalid") + " is high before a write's address and data were taken");
    }
    if (r_.valid != 0 && ar_.is_wanted) hasty_signal_ = signals_.name_of("rvalid");
    if (b_.valid != 0 && (aw_.is_wanted || w_.is_wanted))
      hasty_signal_ = signals_.name_of("bvalid");
  }

  void finish_read() {
    if (rlast_ == 0)
      broken("last", signals_.name_of("rlast") + " is low on the only beat of a read");
    std::copy_n(rdata_ + first_lane(), access_.bytes.size(), access_.bytes.begin());
    finish("r", rid_, rresp_);
  }

  void finish(const std::string& channel, std::uint64_t id, std::uint64_t response) {
    constexpr std::uint64_t exclusive_okay = 1;
    if (id != 0) {
      broken("id", fmt::format("{} is {}, and the request had ID 0",
                               signals_.name_of(channel + "id"), id));
    }
    response_ = response & 3;
    if (response_ == exclusive_okay) {
      broken("response",
             signals_.name_of(channel + "resp") + " is EXOKAY, and the access was not exclusive");
    }
    is_busy_ = false;
  }

  Signals signals_;
  Offer ar_{signals_("arvalid"), signals_("arready")};
  Offer aw_{signals_("awvalid"), signals_("awready")};
  Offer w_{signals_("wvalid"), signals_("wready")};
  Handshake r_{signals_, "r"};
  Handshake b_{signals_, "b"};
  Stalls r_stalls_;
  Stalls b_stalls_;
  bool has_rready_ = signals_.bus().find("rready") != nullptr;
  bool has_bready_ = signals_.bus().find("bready") != nullptr;
  std::uint64_t& araddr_ = signals_("araddr");
  std::uint64_t& arsize_ = signals_("arsize");
  std::uint64_t& awaddr_ = signals_("awaddr");
  std::uint64_t& awsize_ = signals_("awsize");
  std::byte* wdata_ = signals_.bytes("wdata");
  std::byte* wstrb_ = signals_.bytes("wstrb");
  const std::byte* rdata_ = signals_.bytes("rdata");
  const std::uint64_t& rid_ = signals_("rid");
  const std::uint64_t& rresp_ = signals_("rresp");
  const std::uint64_t& rlast_ = signals_("rlast", 1);
  const std::uint64_t& bid_ = signals_("bid");
  const std::uint64_t& bresp_ = signals_("bresp");

  Access access_;
  bool is_busy_ = false;
  std::uint64_t response_ = 0;
  std::string hasty_signal_;
};

}  // namespace

std::unique_ptr<CpuPort> make_axi_master(const Bus& bus, std::span<std::uint64_t> values,
                                         const StallPlan& stalls, std::uint64_t index) {
  auto port = std::make_unique<AxiMaster>(bus, values);
  port->restart_stalls(stalls, index);
  return port;
}

}  // namespace presil::rtl
