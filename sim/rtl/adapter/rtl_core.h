// A Verilated design behind the register block. It is clocked as simulated time passes, and gets
// each access at its time. An operation ends when irq_o rises, and then its output goes to memory.
//
// It makes two kinds of access of its own. After each operation it reads SCALE_PARAMETER. And it
// reads INTERRUPT when irq_o is still high for one operation and has to show the end of the next;
// the program gets those bits with its next read.
#pragma once

#include <deque>

#include "models/fpga/clocked_core.h"
#include "models/fpga/register_map.h"
#include "sim/rtl/adapter/operation_memory.h"

namespace presil::rtl {

class RtlCore : public fpga::Core, public fpga::ClockedCore {
 public:
  // The plugin must outlive it. Throws Error.
  RtlCore(const Plugin& plugin, const Settings& settings, std::uint64_t period_ps);

  void write(const fpga::RegisterWrite& access, bool is_command) override;
  std::optional<std::uint64_t> read(std::uint32_t offset, std::uint64_t lanes) override;
  std::uint64_t start(const fpga::Operation& operation, fpga::MemoryPort& memory) override;
  fpga::Result finish(const fpga::Operation& operation, fpga::MemoryPort& memory) override;
  ClockedCore* clocked() override { return this; }

  void explain_command(const fpga::Operation& operation, fpga::MemoryPort& memory) override;
  std::optional<std::uint64_t> run_to(std::uint64_t ps) override;
  [[nodiscard]] std::uint64_t now_ps() const override { return time_of(design_.cycle()); }

  // Between two operations, `action` drives the design by itself, with a memory of its own. Waves
  // show that as part of the operation with that number, and the board's time leaves it out. It
  // must leave the design idle, and may throw FinalFinding.
  void hand_over(std::uint64_t number,
                 const std::function<void(FpgaDesign&, OperationMemory&)>& action);

  // The model runs the operation with that number, so the next writes set up the one after it.
  void pass_over_operation(std::uint64_t number) { latest_ended_.number = number; }

 protected:
  // Called when an operation has ended, with memory still as it was before.
  virtual void check(const OperationRun& run);
  // The interrupt register did not hold the bits of the operations that have ended. The latest of
  // them is given.
  virtual void report_interrupts(const fpga::Operation& operation, std::uint64_t value,
                                 std::uint64_t expected);

  // The program has read a register other than INTERRUPT.
  virtual void check_read(std::uint32_t /*offset*/, std::uint64_t /*value*/) {}
  virtual void on_scale_written() {}
  // After hand_over().
  virtual void on_handed_back() {}

  void report(Kind kind, std::string rule, const fpga::Operation& operation,
              const std::string& message);
  // The number of the newest operation that the design has been given and finish() has not, or 0.
  [[nodiscard]] std::uint64_t newest_unfinished() const;
  // Its operation, and the cycle in which it ended.
  std::string moment_of_latest_access();
  FpgaDesign& design() { return design_; }
  Simulation& simulation() { return design_.adapter().simulation(); }

 private:
  struct PendingWrite {
    fpga::RegisterWrite access;
    bool is_command;
  };

  template <typename Action>
  void guarded(Action action);
  void attach_to_design();
  std::string context();
  // The board's time, at the start of that cycle of the design.
  [[nodiscard]] std::uint64_t time_of(std::uint64_t cycle) const {
    return (cycle - cycles_handed_over_) * period_ps_;
  }
  [[nodiscard]] OperationRun* running() const { return memory_.served(); }
  OperationRun* oldest_in(OperationRun::State state);

  void show_number_in_waves();
  void send_writes();
  void send_command(const fpga::RegisterWrite& access, OperationRun& run);
  void begin(OperationRun& run);
  void on_interrupt();
  void end_running();
  void end_running_behind_high_line();
  void make_own_reads();
  std::uint64_t take_interrupts();
  void await_line(bool level);

  std::uint64_t period_ps_;
  std::uint64_t cycles_handed_over_ = 0;
  std::deque<OperationRun> runs_;  // until finish()
  OperationMemory memory_{design_, runs_};
  FpgaDesign design_;
  std::deque<PendingWrite> pending_;
  WriteLog spare_log_;  // keeps its storage for the next operation

  fpga::Operation latest_ended_;
  std::uint64_t shown_number_ = 0;       // of the operation, in waves
  OperationRun* lacks_scale_ = nullptr;  // it has ended, and the register still holds its scale
  std::uint64_t scale_written_cycle_ = 0;
  std::uint64_t latest_scale_ = fpga::scale_after_restart;
  // Bits of INTERRUPT.
  std::uint64_t raised_ = 0;  // by operations that have ended, and not read from the design yet
  std::uint64_t kept_ = 0;    // read from the design, and not given to the program yet
  std::uint64_t latest_taken_ = 0;
};

}  // namespace presil::rtl
