// RTL for the engines that the design has, and the model for the others. The design is clocked all
// the while, and sees none of the others' registers. What both change, it joins: the interrupt
// bits, the scale and the status.
#pragma once

#include <deque>
#include <memory>

#include "models/fpga/model_core.h"
#include "sim/rtl/adapter/rtl_core.h"

namespace presil::rtl {

class MixedCore final : public fpga::Core, public fpga::ClockedCore {
 public:
  MixedCore(const fpga::Params& params, std::unique_ptr<RtlCore> rtl)
      : interface_(params.interface),
        period_ps_(params.period_ps()),
        rtl_(std::move(rtl)),
        model_(params) {}

  RtlCore& rtl() { return *rtl_; }

  void write(const fpga::RegisterWrite& access, bool is_command) override;
  std::optional<std::uint64_t> read(std::uint32_t offset, std::uint64_t lanes) override;
  std::uint64_t start(const fpga::Operation& operation, fpga::MemoryPort& memory) override;
  fpga::Result finish(const fpga::Operation& operation, fpga::MemoryPort& memory) override;
  ClockedCore* clocked() override { return this; }
  void report_to(fpga::FindingSink sink) override { rtl_->report_to(std::move(sink)); }

  void explain_command(const fpga::Operation& operation, fpga::MemoryPort& memory) override;
  std::optional<std::uint64_t> run_to(std::uint64_t ps) override;
  [[nodiscard]] std::uint64_t now_ps() const override { return rtl_->now_ps(); }

 private:
  // The model, or the RTL. Each keeps the largest magnitude of its own operations.
  struct Side {
    std::uint64_t scale = fpga::scale_after_restart;
    bool has_missed_restart = false;
  };

  struct Command {
    fpga::Operation operation;  // it restarts the scale if its side has missed that
    fpga::MemoryPort* memory;
    bool is_on_model;
    bool is_released = false;  // to the design
  };

  void release_commands();

  fpga::Interface interface_;
  std::uint64_t period_ps_;
  std::unique_ptr<RtlCore> rtl_;
  fpga::ModelCore model_;
  Side rtl_side_, model_side_;
  std::deque<Command> commands_;  // until finish()

  // Of the model's operations.
  std::uint64_t cycles_ = 0;
  std::optional<std::uint64_t> end_ps_;  // of the one that is running
  std::uint64_t interrupts_ = 0;
  std::uint64_t shown_scale_ = fpga::scale_after_restart;
  bool model_has_status_ = false;
  bool model_has_pooling_command_ = false;  // a register that v2-int8's add has too
};

}  // namespace presil::rtl
