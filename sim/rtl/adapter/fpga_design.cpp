#include "sim/rtl/adapter/fpga_design.h"

#include <fmt/core.h>

namespace presil::rtl {
namespace {

std::string describe(const CpuPort::Access& access) {
  return (access.writes ? "a write to " : "a read of ") + name_of_register(access.address);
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

void FpgaDesign::reset() {
  adapter_.reset();
  written_ = {};
}

bool FpgaDesign::transfer(const CpuPort::Access& access, bool may_be_refused) {
  CpuPort& port = adapter_.slave(0);
  adapter_.wake(cycle());
  port.begin(access);
  const std::uint64_t limit = cycle() + timeout_cycles;
  while (port.is_busy() && cycle() < limit) run(limit - cycle());
  if (port.is_busy()) {
    adapter_.stop(
        {.kind = Kind::hang,
         .rule = port.awaited_signal(),
         .message = fmt::format("the register port stalled on {}: {} stayed low for {} cycles{}",
                                describe(access), port.awaited_signal(), timeout_cycles,
                                remark_on_timing(port))});
  }
  if (!port.hasty_signal().empty()) {
    adapter_.stop({.kind = Kind::protocol,
                   .rule = "early response",
                   .message = fmt::format("{} is high before {} was taken", port.hasty_signal(),
                                          describe(access))});
  }
  if (!port.error().empty() && !may_be_refused) {
    adapter_.stop({.kind = Kind::protocol,
                   .rule = "response",
                   .message = fmt::format("{} got the response {}, not OKAY", describe(access),
                                          port.error())});
  }
  return port.error().empty();
}

void FpgaDesign::take_waiting_response() {
  while (adapter_.slave(0).has_response_waiting()) run(1);
}

void FpgaDesign::write(const fpga::RegisterWrite& access, const Manner& manner) {
  std::uint64_t value = access.value;
  const auto bytes = std::as_writable_bytes(std::span(&value, 1)).first(access.bytes);
  const std::span<std::byte> held = std::as_writable_bytes(std::span(written_));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if ((manner.byte_enables >> i & 1) != 0) held[access.offset + i] = bytes[i];
  }
  transfer({.writes = true,
            .address = access.offset,
            .bytes = bytes,
            .byte_enables = manner.byte_enables,
            .is_prompt = manner.is_prompt},
           manner.may_be_refused);
}

std::uint64_t FpgaDesign::read(std::uint32_t offset, const Manner& manner) {
  std::uint64_t value = 0;
  const bool is_answered = transfer({.address = offset,
                                     .bytes = std::as_writable_bytes(std::span(&value, 1)),
                                     .is_prompt = manner.is_prompt},
                                    manner.may_be_refused);
  return is_answered ? value : 0;
}

std::string name_of_register(std::uint32_t offset) {
  for (const fpga::Register& entry : fpga::rtl_registers) {
    if (entry.offset / fpga::register_bytes == offset / fpga::register_bytes) {
      return fmt::format("{} ({:#05x})", entry.name, offset);
    }
  }
  return fmt::format("offset {:#05x}", offset);
}

std::string describe_wrong_read(std::uint32_t offset, std::uint64_t value, std::uint64_t expected) {
  return fmt::format("{} reads {:#x} in the RTL and {:#x} in the model", name_of_register(offset),
                     value, expected);
}

}  // namespace presil::rtl
