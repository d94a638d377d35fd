// A board of the family "soc": its designs, its memory and its time. The designs are clocked
// whenever simulated time passes, and only the program makes it pass.
#pragma once

#include "sim/board/soc/device.h"
#include "sim/board/soc/dma_memory.h"
#include "sim/board/soc/memory_watch.h"

namespace presil::soc_board {

// Each method that passes time may throw FinalFinding.
class Soc final : public fpga::System {
 public:
  static constexpr std::uint64_t register_access_ns = 100;  // beside its cycles on the bus
  static constexpr std::uint64_t system_call_ns = 1000;

  explicit Soc(fpga::Caller& caller);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  std::deque<Device>& devices() { return devices_; }
  DmaMemory& memory() { return memory_; }
  MemoryWatch& memory_watch() { return memory_watch_; }

  // ---- Time.

  [[nodiscard]] std::uint64_t cycle() const { return cycle_; }
  [[nodiscard]] std::uint64_t cycles_in(std::uint64_t ns) const;
  [[nodiscard]] std::uint64_t ns_of(std::uint64_t cycles) const;
  [[nodiscard]] bool is_settled() const;

  // Clocks the designs for that many cycles, or until `done()` or until all have settled.
  template <typename Done>
  void run(std::uint64_t cycles, Done done) {
    for (const std::uint64_t end = cycle_ + cycles; cycle_ < end;) {
      bool is_any_awake = false;
      for (Device& device : devices_) {
        if (device.is_settled()) continue;
        device.step();
        is_any_awake = true;
      }
      if (!is_any_awake) break;
      ++cycle_;
      if (done()) break;
    }
    memory_.commit_writes();
  }
  void pass_cycles(std::uint64_t cycles);

  // ---- Operations.

  void on_register_write(std::size_t device);
  void on_wait() { has_waited_ = true; }
  [[nodiscard]] const Operation& operation_of(std::size_t device) const {
    return operations_[device];
  }
  // Grows with each register write, and each burst of a master.
  [[nodiscard]] std::uint64_t activity() const;

  // Could the program be spinning on uncached memory, for a design that gets no time?
  [[nodiscard]] bool may_be_awaited_unseen() const;

  // ---- fpga::System
  fpga::Caller& caller() override { return caller_; }
  fpga::BufferTable& buffers() override { return memory_.table(); }
  fpga::TrafficLog& log() override { return log_; }
  [[nodiscard]] bool has_checks() const override { return caller_.reporter().settings().check; }
  bool check_cpu_read(const Buffer& buffer, Range range, link::BytesUsed used) override {
    return memory_.check_cpu_read(buffer, range, used);
  }
  void check_cpu_write(const Buffer& buffer, Range range) override {
    memory_.note_cpu_write(buffer, range);
  }
  void on_coherent_access(Buffer& buffer, Range range, bool writes) override;
  [[nodiscard]] std::uint64_t now_ns() const override { return ns_of(cycle_); }
  void pass_system_call() override { pass_cycles(cycles_in(system_call_ns)); }

  // Brings the report's counts up to date.
  void publish_counts();

 private:
  struct Row {
    const rtl::MasterCounts& counts;
    Reporter::Counter& bytes_read;
    Reporter::Counter& bytes_written;
    Reporter::Counter& busy_cycles;
    Reporter::Counter& stall_cycles;
    Reporter::Counter& bandwidth;
  };

  void add_device(const DeviceLayout& layout);

  fpga::Caller& caller_;
  Layout layout_;
  std::uint64_t period_ps_;
  std::uint64_t cycle_ = 0;
  DmaMemory memory_;
  fpga::TrafficLog log_;
  MemoryWatch memory_watch_;
  std::deque<Operation> operations_;  // of each device
  std::deque<Device> devices_;
  std::vector<Row> rows_;
  std::uint64_t operation_count_ = 0;
  std::uint64_t register_writes_ = 0;
  bool has_waited_ = true;
};

}  // namespace presil::soc_board
