#include "sim/board/device/traffic_log.h"

#include "sim/board/checks/messages.h"

namespace presil::fpga {

std::string TrafficLog::place(Space space, std::uint64_t address) const {
  const Buffer* buffer = buffers_.find(space, address);
  const Allocation* allocation =
      buffer != nullptr ? &buffer->allocation() : buffers_.find_freed(space, address);
  if (allocation == nullptr) return fmt::format("{:#x}", address);
  const std::uint64_t offset = address - allocation->in(space).begin;
  return fmt::format("{}buffer {}{}", buffer != nullptr ? "" : "freed ", allocation->number,
                     offset != 0 ? fmt::format("+{}", offset) : "");
}

std::string TrafficLog::buffers_in(std::uint64_t value) const {
  std::string names;
  for (const std::uint64_t half : {value >> 32, value & 0xFFFF'FFFF}) {
    if (buffers_.find(Space::physical, half) == nullptr) continue;
    names += fmt::format(" <{}>", place(Space::physical, half));
  }
  return names;
}

std::string TrafficLog::describe(const Operation& operation) const {
  std::string text;
  const auto add = [&](const Operand& operand) {
    text += fmt::format("{}{} {}, {}{} bytes", text.empty() ? "" : "; ", operand.name,
                        place(Space::physical, operand.address),
                        operand.rows > 1 ? fmt::format("{} rows of ", operand.rows) : "",
                        operand.row_bytes);
  };
  for (const Operand& input : operation.inputs()) add(input);
  add(operation.output);
  return name_of(operation) + ": " + text;
}

void TrafficLog::write(const std::string& text, const Stack& stack) {
  const std::uint64_t ns = now_ns_();
  caller_.reporter().say(Channel::log,
                         fmt::format("{:>9}.{:03} us  {}", ns / 1000, ns % 1000, text), stack);
}

}  // namespace presil::fpga
