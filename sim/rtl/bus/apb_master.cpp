// The CPU at an APB slave port.
#include <algorithm>
#include <cstring>

#include "sim/rtl/bus/cpu_port.h"
#include "sim/rtl/bus/scrambler.h"

namespace presil::rtl {
namespace {

class ApbMaster final : public CpuPort {
 public:
  ApbMaster(const Bus& bus, std::span<std::uint64_t> values) : signals_(bus, values) {}

  void enter_reset() override { select_ = enable_ = 0; }
  void leave_reset() override {}

  void restart_stalls(const StallPlan& plan, std::uint64_t key) override {
    idle_payload_.seed(plan, key, Channel::apb, Purpose::idle_payload);
    unused_lanes_.seed(plan, key, Channel::apb, Purpose::unused_lanes);
    if (select_ == 0) idle_payload_.scramble();
  }

  void begin(const Access& access) override {
    access_ = access;
    idle_payload_.clear();
    select_ = 1;
    address_ = access.address - first_lane();
    writes_ = access.writes ? 1 : 0;
    strobes_ = 0;
    std::memset(write_data_, 0, signals_.data_bytes());
    unused_lanes_.scramble();
    if (!access.writes) return;
    std::ranges::copy(access.bytes, write_data_ + first_lane());
    strobes_ = static_cast<std::uint64_t>(lanes(first_lane(), access.bytes.size()));
  }

  bool step() override {
    if (select_ == 0) return false;
    if (enable_ == 0) {  // that was the setup cycle
      enable_ = 1;
      return true;
    }
    if (ready_ == 0) return false;
    if (!access_.writes) {
      std::copy_n(read_data_ + first_lane(), access_.bytes.size(), access_.bytes.begin());
    }
    has_failed_ = slave_error_ != 0;
    select_ = enable_ = 0;
    idle_payload_.scramble();
    return true;
  }

  [[nodiscard]] bool is_busy() const override { return select_ != 0; }
  [[nodiscard]] std::string awaited_signal() const override { return signals_.name_of("pready"); }
  [[nodiscard]] std::string_view error() const override { return has_failed_ ? "SLVERR" : ""; }

 private:
  [[nodiscard]] std::uint32_t first_lane() const { return access_.address % signals_.data_bytes(); }

  Signals signals_;
  std::uint64_t& select_ = signals_("psel");
  std::uint64_t& enable_ = signals_("penable");
  std::uint64_t& address_ = signals_("paddr");
  std::uint64_t& writes_ = signals_("pwrite");
  std::uint64_t& strobes_ = signals_("pstrb");
  std::byte* write_data_ = signals_.bytes("pwdata");
  const std::byte* read_data_ = signals_.bytes("prdata");
  const std::uint64_t& ready_ = signals_("pready", 1);
  const std::uint64_t& slave_error_ = signals_("pslverr");

  Scrambler idle_payload_{signals_, "p"};
  Scrambler unused_lanes_{signals_, "pwdata"};

  Access access_;
  bool has_failed_ = false;
};

}  // namespace

std::unique_ptr<CpuPort> make_apb_master(const Bus& bus, std::span<std::uint64_t> values) {
  return std::make_unique<ApbMaster>(bus, values);
}

}  // namespace presil::rtl
