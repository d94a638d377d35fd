#include "sim/rtl/adapter/ports.h"

#include <fmt/core.h>

#include "sim/session/reporter.h"

namespace presil::rtl {
namespace {

Bins bins_of(const std::string& port, const Settings& settings) {
  if (!settings.digests) return Bins(nullptr);
  return Bins([port](std::string_view bin) -> Bins::Counter& {
    return Reporter::instance().counter("coverage", fmt::format("bus {}: {}", port, bin), "hits");
  });
}

}  // namespace

Ports::Ports(const Wiring& wiring, std::span<std::uint64_t> values, const bool& is_line_high,
             const MemoryFor& memory_for, const Settings& settings, const std::string& design)
    : stalls_(stall_plan_of(settings)) {
  for (const Wiring::Line& line : wiring.interrupts) {
    const std::uint64_t idle = line.is_active_low ? ~std::uint64_t{0} >> (64 - line.pin.bits) : 0;
    lines_.push_back({&values[line.pin.first_word], idle});
  }
  for (const Bus& bus : wiring.slaves) {
    slaves_.push_back(
        bus.protocol == Protocol::apb
            ? make_apb_master(bus, values)
            : make_axi_master(bus, values, bins_of(design + bus.name, settings), is_line_high));
  }
  for (const Bus& bus : wiring.masters) {
    master_list_.push_back(
        &masters_.emplace_back(bus, values, memory_for(bus), bins_of(design + bus.name, settings)));
  }
}

void Ports::enter_reset() {
  for (const auto& slave : slaves_) slave->enter_reset();
  for (MemoryPort& master : masters_) master.enter_reset();
}

void Ports::leave_reset() {
  for (const auto& slave : slaves_) slave->leave_reset();
  for (MemoryPort& master : masters_) master.leave_reset();
}

void Ports::restart_slaves(std::uint64_t key) {
  for (const auto& slave : slaves_) slave->restart_stalls(stalls_, ++key);
}

void Ports::restart_stalls(std::uint64_t key) {
  restart_slaves(key);
  key += slaves_.size();
  for (MemoryPort& master : masters_) master.restart_stalls(stalls_, ++key);
}

}  // namespace presil::rtl
