#include "sim/rtl/adapter/lockstep_core.h"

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

std::string show_scale(std::uint64_t scale) {
  return "scale0 = " + element_of(Type::fp32, scale >> 32).text() +
         ", scale1 = " + element_of(Type::fp32, static_cast<std::uint32_t>(scale)).text();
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

void LockstepCore::report_interrupts(const Operation& operation, std::uint64_t value,
                                     std::uint64_t expected) {
  report(Kind::mismatch, "interrupt", operation,
         fmt::format("the interrupt register is {:#x} in the RTL and {:#x} in the model", value,
                     expected));
}

void LockstepCore::check(const OperationRun& run) {
  const Operation& operation = run.operation;
  const fpga::Result& result = run.result;
  fpga::MemoryPort& memory = *run.memory;
  const WriteLog::Audit audit = run.log.audit();
  report_stray(Kind::mismatch, run, audit);
  expected_.resize(operation.output.extent());
  const bool mapped = memory.map(operation.output) != nullptr;
  const fpga::Result model =
      model_.finish_into(operation, memory, mapped ? expected_.data() : nullptr);
  // The maximum runs on from one operation to the next, and so would a difference.
  scale_is_comparable_ |= operation.restarts_scale;
  if (model.bus_error) {
    scale_is_comparable_ = false;
    return;
  }
  if (audit.missed) {
    const std::size_t index =
        (*audit.missed - operation.output.address) / operation.output.element_bytes;
    report(Kind::mismatch, "missing write", operation,
           fmt::format("the RTL did not write {}, where the model gives {}; {} bytes are missing",
                       coordinates(operation, index),
                       show(info(operation.function.mode).output, expected_.data(), index),
                       audit.misses));
  }
  if (!compare_data(run) || audit.missed || audit.stray) scale_is_comparable_ = false;
  if (scale_is_comparable_ && result.scale != model.scale) {
    scale_is_comparable_ = false;
    report(Kind::mismatch, "scale", operation,
           fmt::format("the scale differs in cycle {}\n  RTL:   {}\n  model: {}",
                       run.end_cycle - run.first_cycle, show_scale(result.scale),
                       show_scale(model.scale)));
  }
}

bool LockstepCore::compare_data(const OperationRun& run) {
  const Operation& operation = run.operation;
  const WriteLog& log = run.log;
  const fpga::Operand& output = operation.output;
  const std::size_t size = output.element_bytes;
  const auto was_written = [&](std::size_t offset) {
    return log.written(output.address + offset) && log.written(output.address + offset + size - 1);
  };
  Comparison comparison(log.output(), expected_.data(), size);
  for (std::size_t row = 0; row < output.extent(); row += output.pitch_bytes) {
    comparison.add(row, output.row_bytes, was_written);
  }
  if (!comparison.differs()) return true;

  const std::size_t first = comparison.first();
  const std::string place = coordinates(operation, first) + ", written in " +
                            when(run, log.cycle_of(output.address + first * size));
  const fpga::ModeInfo& mode = info(operation.function.mode);
  report(Kind::mismatch, fmt::format("data {}", mode.name), operation,
         comparison.text(place, inputs_of(operation, *run.memory, first),
                         std::bind_front(show, mode.output)));
  return false;
}

}  // namespace presil::rtl
