#include "sim/rtl/bus/memory_port.h"

#include <fmt/format.h>

namespace presil::rtl {

void MemoryPort::restart_stalls(const StallPlan& plan, std::uint64_t key) {
  reads_.restart_stalls(plan, key);
  writes_.restart_stalls(plan, key);
}

void MemoryPort::enter_reset() {
  reads_.enter_reset();
  writes_.enter_reset();
}

void MemoryPort::leave_reset() {
  reads_.leave_reset();
  writes_.leave_reset();
}

OpenChannel MemoryPort::wait_for_design() const {
  const OpenChannel read = reads_.wait_for_design();
  return read.text.empty() ? writes_.wait_for_design() : read;
}

std::string MemoryPort::waiting_readies() const {
  const Signals& signals = state_.signals;
  const auto is_low = [&](const std::string& signal) {
    const Pin* pin = signals.bus().find(signal);
    return pin != nullptr && signals.values()[pin->first_word] == 0;
  };
  std::vector<std::string> names;
  for (const std::string channel : {"ar", "aw", "w"}) {
    if (is_low(channel + "valid") && is_low(channel + "ready")) {
      names.push_back(signals.name_of(channel + "ready"));
    }
  }
  if (names.empty()) return "";
  return fmt::format(
      "one possible cause is a valid that waits for its ready, since the memory keeps {} low until "
      "it sees a valid, as AXI allows",
      fmt::join(names, " and "));
}

std::string MemoryPort::open_transaction() const {
  for (const OpenChannel& open :
       {wait_for_design(), writes_.wait_for_memory(), reads_.wait_for_memory()}) {
    if (!open.text.empty()) return fmt::format("channel {}: {}", open.name, open.text);
  }
  return "";
}

}  // namespace presil::rtl
