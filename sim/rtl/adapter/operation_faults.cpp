#include "sim/rtl/adapter/operation_faults.h"

#include <fmt/core.h>

#include <functional>

#include "sim/rtl/adapter/comparison.h"

namespace presil::rtl {
namespace {

using fpga::Mode;
using fpga::Operation;
using fpga::Type;

std::string show(Type type, const std::byte* elements, std::size_t index) {
  return Element::at(elements, index, size_of(type), type != Type::int8).text();
}

std::string coordinates(const Operation& operation, std::size_t index) {
  const std::size_t row = index / operation.rows.pitch;
  const std::size_t column = index % operation.rows.pitch;
  index = row * operation.rows.width + column;  // row padding is not counted
  if (operation.engine == fpga::Engine::bypass) return fmt::format("element {}", index);
  if (operation.channels == 0)
    return fmt::format("element {} (h={}, column={})", index, row, column);
  return fmt::format("element {} (h={}, w={}, c={})", index, row, column / operation.channels,
                     column % operation.channels);
}

// All that the element's result depends on.
std::string inputs_of(const Operation& operation, fpga::MemoryPort& memory, std::size_t index) {
  const fpga::Function& f = operation.function;
  const Type type = info(f.mode).input;
  std::string text;
  const auto add = [&](std::string_view name, const std::string& value) {
    text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, value);
  };
  for (const fpga::Operand& input : operation.inputs()) {
    add(input.name, show(type, memory.map(input), index));
    if (f.activation != fpga::Activation::softmax) continue;
    add(fmt::format("its partner in {}", input.name), show(type, memory.map(input), index ^ 1));
  }
  if (operation.inputs().size() == 2) {
    add("const0", element_of(type, f.const0).text());
    add("const1", element_of(type, f.const1).text());
  }
  if (f.mode == Mode::add_int8) {
    add("q", element_of(Type::fp32, f.quantizer).text());
  } else if (f.mode == Mode::int8_sigmoid || f.activation == fpga::Activation::leaky_relu) {
    add("slope", element_of(Type::fp16, f.slope).text());
  }
  return text;
}

}  // namespace

std::optional<std::string> describe_stray_read(const OperationRun& run,
                                               const Simulation& simulation) {
  if (!run.stray_read) return std::nullopt;
  const fpga::Operand& first = run.operation.inputs()[0];
  return fmt::format("the RTL read from {:#x} in {}, where no operand is; {} starts at {:#x}",
                     run.stray_read->address,
                     simulation.when(run.stray_read->cycle, run.first_cycle), first.name,
                     first.address);
}

std::optional<std::string> describe_stray_write(const OperationRun& run,
                                                const WriteLog::Audit& audit,
                                                const Simulation& simulation) {
  if (!audit.stray) return std::nullopt;
  const fpga::Operand& output = run.operation.output;
  const auto [address, value, cycle] = *audit.stray;
  const std::uint64_t offset = address - output.address;
  const std::string where =
      address < output.address ? fmt::format("{} bytes before the output", -offset)
      : offset >= output.extent()
          ? fmt::format("{} bytes past the output's end", offset - output.extent())
          : fmt::format("in the padding after row {}", offset / output.pitch_bytes);
  return fmt::format("the RTL wrote {:#04x} to {:#x}, {}, in {}; {} stray bytes in all", value,
                     address, where, simulation.when(cycle, run.first_cycle), audit.strays);
}

std::optional<std::string> describe_missing_write(const OperationRun& run,
                                                  const WriteLog::Audit& audit,
                                                  const std::byte* expected) {
  if (!audit.missed) return std::nullopt;
  const Operation& operation = run.operation;
  const std::size_t index =
      (*audit.missed - operation.output.address) / operation.output.element_bytes;
  return fmt::format("the RTL did not write {}, where the model gives {}; {} bytes are missing",
                     coordinates(operation, index),
                     show(info(operation.function.mode).output, expected, index), audit.misses);
}

std::optional<std::string> describe_wrong_data(const OperationRun& run, const std::byte* expected,
                                               const Simulation& simulation) {
  const Operation& operation = run.operation;
  const WriteLog& log = run.log;
  const fpga::Operand& output = operation.output;
  const std::size_t size = output.element_bytes;
  const auto was_written = [&](std::size_t offset) {
    return log.written(output.address + offset) && log.written(output.address + offset + size - 1);
  };
  Comparison comparison(log.output(), expected, size);
  for (std::size_t row = 0; row < output.extent(); row += output.pitch_bytes) {
    comparison.add(row, output.row_bytes, was_written);
  }
  if (!comparison.differs()) return std::nullopt;

  const std::size_t first = comparison.first();
  const std::uint64_t cycle = log.cycle_of(output.address + first * size);
  const std::string place =
      coordinates(operation, first) + ", written in " + simulation.when(cycle, run.first_cycle);
  return comparison.text(place, inputs_of(operation, *run.memory, first),
                         std::bind_front(show, info(operation.function.mode).output));
}

}  // namespace presil::rtl
