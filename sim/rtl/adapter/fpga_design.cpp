#include "sim/rtl/adapter/fpga_design.h"

#include <fmt/core.h>

#include "models/fpga/register_map.h"

namespace presil::rtl {
namespace {

std::string describe(const CpuPort::Access& access) {
  const std::uint64_t offset = access.address - (access.address % fpga::register_bytes);
  std::string_view name;
  for (const fpga::Register& entry : fpga::registers) {
    if (entry.offset == offset) name = entry.name;
  }
  return fmt::format("a {} {} ({:#05x})", access.writes ? "write to" : "read of", name,
                     access.address);
}

Wiring wiring_of(const PinList& pins) {
  using Names = WiringKeys::Names;
  return wire(
      pins,
      {.clocks = Names{"clk_i"}, .resets_low = Names{"rst_ni"}, .interrupts = Names{"irq_o"}});
}

}  // namespace

FpgaDesign::FpgaDesign(const Plugin& plugin, const Settings& settings, std::uint64_t period_ps,
                       Memory& memory)
    : pins_(PinList::from_text(plugin.own_ports->pins)),
      wiring_(wiring_of(pins_)),
      adapter_({.name = "the design",
                .plugin = plugin,
                .pins = pins_,
                .wiring = wiring_,
                .seed = settings.seed,
                .period_ps = period_ps,
                .memory_latency_cycles = 1,
                .stall_key = 0,
                .memory_for = [&memory](const Bus& /*master*/) -> Memory& { return memory; }},
               settings) {
  // How often a driver polls is no property of the design.
  adapter_.leave_slaves_out_of_digest();
}

void FpgaDesign::run(std::uint64_t cycles) {
  if (adapter_.is_settled()) return adapter_.skip(cycles);
  const bool was_high = adapter_.is_line_high();
  adapter_.run(cycles);
  if (!was_high && adapter_.is_line_high()) on_interrupt();
}

void FpgaDesign::transfer(const CpuPort::Access& access) {
  CpuPort& port = adapter_.slave(0);
  adapter_.wake(cycle());
  port.begin(access);
  const std::uint64_t limit = cycle() + timeout_cycles;
  while (port.is_busy() && cycle() < limit) run(limit - cycle());
  if (port.is_busy()) {
    adapter_.stop(
        {.kind = Kind::hang,
         .rule = port.awaited_signal(),
         .message = fmt::format("the register port stalled on {}: {} stayed low for {} cycles",
                                describe(access), port.awaited_signal(), timeout_cycles)});
  }
  if (!port.hasty_signal().empty()) {
    adapter_.stop({.kind = Kind::protocol,
                   .rule = "early response",
                   .message = fmt::format("{} is high before {} was taken", port.hasty_signal(),
                                          describe(access))});
  }
  if (!port.error().empty()) {
    adapter_.stop({.kind = Kind::protocol,
                   .rule = "response",
                   .message = fmt::format("{} got the response {}, not OKAY", describe(access),
                                          port.error())});
  }
}

void FpgaDesign::write(const fpga::RegisterWrite& access) {
  std::uint64_t value = access.value;
  transfer({.writes = true,
            .address = access.offset,
            .bytes = std::as_writable_bytes(std::span(&value, 1)).first(access.bytes)});
}

std::uint64_t FpgaDesign::read(std::uint32_t offset) {
  std::uint64_t value = 0;
  transfer({.address = offset, .bytes = std::as_writable_bytes(std::span(&value, 1))});
  return value;
}

}  // namespace presil::rtl
