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
  [[nodiscard]] std::uint64_t now_ps() const override { return design_.cycle() * period_ps_; }

 protected:
  // Called when an operation has ended, with memory still as it was before.
  virtual void check(const OperationRun& run);
  // The interrupt register did not hold the bits of the operations that have ended. The latest of
  // them is given.
  virtual void report_interrupts(const fpga::Operation& operation, std::uint64_t value,
                                 std::uint64_t expected);

  // Reports the first byte written outside the output's rows.
  void report_stray(Kind kind, const OperationRun& run, const WriteLog::Audit& audit);
  void report(Kind kind, std::string rule, const fpga::Operation& operation,
              const std::string& message);
  // "cycle 104 (1520 ns)", counted from the operation's start.
  std::string when(const OperationRun& run, std::uint64_t cycle);

 private:
  struct PendingWrite {
    fpga::RegisterWrite access;
    bool is_command;
  };

  template <typename Action>
  void guarded(Action action);
  std::string context();
  Simulation& simulation() { return design_.adapter().simulation(); }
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
  void report_stray_read(const OperationRun& run);

  std::uint64_t period_ps_;
  std::deque<OperationRun> runs_;  // until finish()
  OperationMemory memory_{design_, runs_};
  FpgaDesign design_;
  std::deque<PendingWrite> pending_;
  WriteLog spare_log_;  // keeps its storage for the next operation

  fpga::Operation latest_ended_;
  std::uint64_t shown_number_ = 0;       // of the operation, in waves
  OperationRun* lacks_scale_ = nullptr;  // it has ended, and the register still holds its scale
  std::uint64_t latest_scale_ = fpga::scale_after_restart;
  // Bits of INTERRUPT.
  std::uint64_t raised_ = 0;  // by operations that have ended, and not read from the design yet
  std::uint64_t kept_ = 0;    // read from the design, and not given to the program yet
  std::uint64_t latest_taken_ = 0;
};

}  // namespace presil::rtl
