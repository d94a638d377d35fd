// A device that is a Verilated design.
#pragma once

#include "sim/board/soc/device/device.h"
#include "sim/rtl/adapter/adapter.h"

namespace presil::soc_board {

class RtlDevice final : public Device {
 public:
  // The layout must outlive it. Throws Error.
  RtlDevice(const DeviceLayout& layout, const Description& board, const Settings& settings,
            const MemoryFor& memory_for)
      : layout_(layout),
        adapter_({.name = layout.entry.name,
                  .plugin = *layout.plugin,
                  .pins = layout.pins,
                  .wiring = layout.wiring,
                  .starts_random = layout.entry.starts_random,
                  .period_ps = board.period_ps(),
                  .memory_latency_cycles = board.memory_latency_cycles,
                  .stall_key = layout.entry.address,
                  .memory_for = [&](const rtl::Bus& bus) -> rtl::Memory& {
                    return memory_for(bus.name);
                  },
                  .clock_rates = layout.entry.clock_rates,
                  .port_prefix = layout.entry.name + "."},
                 settings) {}

  [[nodiscard]] const rtl::Adapter& adapter() const { return adapter_; }

  void reset() override { adapter_.reset(); }
  std::uint64_t run(std::uint64_t cycles) override {
    return adapter_.run(std::min(cycles, max_cycles_at_once));
  }
  void pause() override { adapter_.pause(); }
  [[nodiscard]] std::uint64_t cycle() const override { return adapter_.cycle(); }
  [[nodiscard]] bool is_settled() const override { return adapter_.is_settled(); }
  const std::string* state() override { return adapter_.state(); }
  void repeat_accesses() override { adapter_.repeat_accesses(); }
  [[nodiscard]] bool is_line_high() const override { return adapter_.is_line_high(); }

  const rtl::CpuPort& begin_access(const Access& access, std::uint64_t cycle) override {
    adapter_.wake(cycle);
    rtl::CpuPort& port = adapter_.slave(access.port);
    port.begin(on_bus(layout_, access));
    return port;
  }

  [[nodiscard]] const rtl::MasterCounts& counts(std::size_t master) const override {
    return adapter_.masters()[master].counts;
  }
  [[nodiscard]] bool lacks_only_responses(std::size_t master) const override {
    return adapter_.masters()[master].lacks_only_responses();
  }
  void set_memory_latency(std::uint32_t cycles) override { adapter_.set_memory_latency(cycles); }
  [[nodiscard]] std::vector<std::string> unfinished() const override {
    return adapter_.unfinished();
  }

  void begin_operation(std::uint64_t number, std::uint64_t cycle) override {
    adapter_.checkpoint();
    adapter_.begin_operation(number, cycle);
  }
  std::uint64_t pin_digest() override { return adapter_.pin_digest(); }

 private:
  // So that the caller can look at the real time.
  static constexpr std::uint64_t max_cycles_at_once = 256;

  const DeviceLayout& layout_;
  rtl::Adapter adapter_;
};

}  // namespace presil::soc_board
