// A board of the family "soc" under a program: its platform, the memory that the program and the
// devices share, and the interrupts as the kernel sees them.
#pragma once

#include "sim/board/soc/cached_spin_watch.h"
#include "sim/board/soc/dma_memory.h"
#include "sim/board/soc/injector.h"
#include "sim/board/soc/interrupt.h"
#include "sim/board/soc/memory_watch.h"
#include "sim/board/soc/platform/platform.h"

namespace presil::soc_board {

// Each method that passes time may throw FinalFinding.
class Soc final : public fpga::System {
 public:
  static constexpr std::uint64_t register_access_ns = 100;  // beside its cycles on the bus
  static constexpr std::uint64_t system_call_ns = 1000;

  explicit Soc(fpga::Caller& caller);
  Soc(const Soc&) = delete;
  Soc& operator=(const Soc&) = delete;

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const std::string& name_of(std::size_t device) const {
    return layout_.devices[device].entry.name;
  }
  Platform& platform() { return platform_; }
  std::vector<Interrupt>& interrupts() { return interrupts_; }
  DmaMemory& memory() { return memory_; }
  Injector& injector() { return injector_; }

  // ---- Time.

  // Will nothing more happen until the program acts?
  [[nodiscard]] bool is_settled() const { return platform_.is_settled() && late_.empty(); }

  // Passes that many cycles, or stops once `done()` or once all has settled.
  template <typename Done>
  void run(std::uint64_t cycles, Done done) {
    const std::uint64_t end = platform_.cycle() + cycles;
    while (platform_.cycle() < end && !is_settled()) {
      if (run_to_late_interrupt(end, done)) break;
    }
    memory_.commit_writes();
  }
  void pass_cycles(std::uint64_t cycles);

  // ---- Operations.

  // Call it once for each store of the CPU, before its beats.
  void on_register_write(std::size_t device);
  void access(std::size_t device, const Access& access);
  void on_wait() { has_waited_ = true; }
  [[nodiscard]] const Operation& operation_of(std::size_t device) const {
    return operations_[device];
  }
  // Grows with each register write, each burst of a master and each interrupt.
  [[nodiscard]] std::uint64_t activity() const { return register_writes_ + platform_.work(); }

  // The CPU has made these offsets of the buffer visible to the devices.
  void record_cpu_data(const Buffer& buffer, Range range);

  // The program may be spinning on memory, for a design that gets no time. After no request for
  // that long, unless it is 0, call on_silence().
  [[nodiscard]] std::uint64_t patience_ns() const;
  void on_silence();
  // Call it before each request that is no load.
  void on_other_work();

  // ---- fpga::System
  fpga::Caller& caller() override { return caller_; }
  fpga::BufferTable& buffers() override { return memory_.table(); }
  fpga::TrafficLog& log() override { return log_; }
  [[nodiscard]] bool has_checks() const override { return caller_.reporter().settings().check; }
  bool check_cpu_read(const Buffer& buffer, Range range, link::BytesUsed used) override;
  void check_cpu_write(const Buffer& buffer, Range range) override;
  void on_coherent_access(Buffer& buffer, Range range, bool writes) override;
  [[nodiscard]] std::uint64_t now_ns() const override { return platform_.ns_of(platform_.cycle()); }
  void pass_system_call() override { pass_cycles(platform_.cycles_in(system_call_ns)); }
  void on_end_of_run() override { platform_.finish(); }

 private:
  // Returns whether it is done.
  template <typename Done>
  bool run_to_late_interrupt(std::uint64_t end, Done done) {
    const std::size_t late_count = late_.size();
    const std::uint64_t stop = late_.empty() ? end : std::min(end, late_.begin()->first);
    bool is_done = false;
    platform_.run(stop - std::min(stop, platform_.cycle()), [&] {
      is_done = done();
      return is_done || late_.size() != late_count;
    });
    if (is_done || late_.empty() || late_.size() != late_count) return is_done;
    platform_.skip_to(stop);
    deliver_late_interrupts();
    return done();
  }

  Surroundings surroundings();
  void on_line(std::size_t device, bool is_high);
  void deliver_late_interrupts();
  void record_uncached_data();
  [[nodiscard]] bool has_worked_in_operation() const { return platform_.work() != earlier_work_; }

  fpga::Caller& caller_;
  Layout layout_;
  DmaMemory memory_;
  fpga::TrafficLog log_;
  MemoryWatch memory_watch_;
  CachedSpinWatch cached_spin_watch_;
  Injector injector_;
  std::vector<Operation> operations_;  // of each device
  std::vector<Interrupt> interrupts_;
  std::multimap<std::uint64_t, std::size_t> late_;  // the devices of late interrupts, by cycle
  Platform platform_;
  std::uint64_t register_writes_ = 0;
  std::uint64_t earlier_work_ = 0;  // before this operation
  bool has_waited_ = true;
  bool has_watched_cached_ = false;  // in this operation
};

}  // namespace presil::soc_board
