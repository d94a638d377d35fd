#include "sim/rtl/bus/memory_port.h"

#include <fmt/core.h>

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

std::string MemoryPort::open_transaction() const {
  for (const OpenChannel& open :
       {wait_for_design(), writes_.wait_for_memory(), reads_.wait_for_memory()}) {
    if (!open.text.empty()) return fmt::format("channel {}: {}", open.name, open.text);
  }
  return "";
}

}  // namespace presil::rtl
