#include "sim/board/device/traffic_log.h"

#include "sim/board/checks/messages.h"

namespace presil::fpga {

std::string place(const BufferMap& buffers, std::uint64_t address) {
  const auto text = [](const Allocation& allocation, std::uint64_t offset) {
    return fmt::format("{}{}", allocation.short_name(),
                       offset != 0 ? fmt::format("+{}", offset) : "");
  };
  if (const auto [buffer, offset] = buffers.find(address); buffer != nullptr) {
    return text(buffer->allocation(), offset);
  }
  if (const BufferMap::Freed* freed = buffers.find_freed(address)) {
    return "freed " + text(freed->allocation, address - freed->base);
  }
  return fmt::format("{:#x}", address);
}

std::string TrafficLog::buffers_in(std::uint64_t value) const {
  std::string names;
  for (const std::uint64_t half : {value >> 32, value & 0xFFFF'FFFF}) {
    if (buffers_.at(half) == nullptr) continue;
    names += fmt::format(" <{}>", place(buffers_.physical(), half));
  }
  return names;
}

std::string TrafficLog::describe(const Operation& operation) const {
  std::string text;
  const auto add = [&](const Operand& operand) {
    text += fmt::format("{}{} {}, {}{} bytes", text.empty() ? "" : "; ", operand.name,
                        place(buffers_.physical(), operand.address),
                        operand.rows > 1 ? fmt::format("{} rows of ", operand.rows) : "",
                        operand.row_bytes);
  };
  for (const Operand& input : operation.inputs()) add(input);
  add(operation.output);
  return name_of(operation) + ": " + text;
}

std::string TrafficLog::time() const {
  const std::uint64_t ns = now_ns_();
  return fmt::format("{:>9}.{:03} us  ", ns / 1000, ns % 1000);
}

}  // namespace presil::fpga
