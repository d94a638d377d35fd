#include "sim/cli/recordings/cursor.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "models/fpga/board_file/board.h"
#include "models/fpga/math/function.h"
#include "models/fpga/register_map.h"
#include "util/os/units.h"

namespace presil::recording {
namespace {

using event::Number;
using Lane = event::Span::Lane;

constexpr Number values_shown = 8;

fpga::Type type_of(std::string_view name) {
  if (name == "fp32") return fpga::Type::fp32;
  return name == "fp16" ? fpga::Type::fp16 : fpga::Type::int8;
}

std::string text_of(const event::Operand& operand) {
  const Number size = size_of(type_of(operand.type));
  std::string text = fmt::format("{} at {:#x}, ", operand.name, operand.layout.address);
  if (operand.layout.rows != 1) text += fmt::format("{} x ", operand.layout.rows);
  text += fmt::format("{} {}", operand.layout.row_bytes / size, operand.type);
  if (operand.layout.rows > 1 && operand.layout.pitch_bytes != operand.layout.row_bytes) {
    text += fmt::format(" at a pitch of {}", operand.layout.pitch_bytes / size);
  }
  return text;
}

std::string text_of(const event::Span& span, const event::Place* place) {
  std::string text = fmt::format("{}: {:<7} ", event::core_name(span.core), name_of(span.lane));
  if (place == nullptr) return text + fmt::format("{}, {} ns", span.amount, span.duration / 1000);
  if (span.lane >= Lane::barrier) text += place->builtin + ", ";
  if (span.lane >= Lane::io && span.amount != 0) text += fmt::format("count {}, ", span.amount);
  if (span.dram_bytes != 0) text += fmt::format("{} DRAM bytes, ", span.dram_bytes);
  return text + fmt::format("{} ns, at {}", span.duration / 1000, place->where(false));
}

}  // namespace

std::string element_text(std::string_view type, std::uint32_t bits) {
  return fpga::element_of(type_of(type), bits).text();
}

const event::Event& Cursor::next() {
  if (std::exchange(operation_ended_, false)) ++operation_;
  for (;;) {
    event_ = &reader_.next();
    note(*event_);
    const bool is_hidden =
        is_any_of<event::Memory, event::Site, event::Process, event::OwnScale, event::Layer,
                  event::BoardPath, event::Device, event::Settled>();
    if (!is_hidden) return *event_;
  }
}

void Cursor::note(const event::Event& event) {
  processes_.take(event);
  soc_.take(event);
  std::visit(
      event::Overload{
          [&](const event::Board& board) {
            operation_ = 1;
            sites_.clear();
            if (board.family != "fpga") return;
            memory_.emplace();
            interface_ =
                fpga::parse_board({"the board in " + path(), std::string(board.file)}).interface;
          },
          [&](const event::Memory& memory) { memory_->apply(memory); },
          [&](const event::Site& site) { sites_.emplace_back(site); },
          [&](const event::Layer& layer) {
            next_table_ = layer.table;
            next_table_.type = fpga::type_names[std::size_t(type_of(layer.table.type))];
            table_name_ = layer.table.name;
            next_table_.name = table_name_;
          },
          [&](const event::Start& start) {
            operation_ = start.number;
            table_ = std::exchange(next_table_, {});
            output_ = start.output;
            output_.name = "output";
            output_.type = fpga::type_names[std::size_t(type_of(output_.type))];
          },
          [&](const event::Launch& launch) { operation_ = launch.number; },
          [&](const event::Copy& copy) {
            operation_ = copy.number;
            operation_ended_ = true;
          },
          [&](const event::Begin& begin) { operation_ = begin.number; },
          [&](const event::Done&) { operation_ended_ = true; },
          [&](const event::Finish&) { operation_ended_ = true; },
          [&](const event::Return&) { operation_ended_ = true; }, [](const auto&) {}},
      event);
}

std::optional<Number> Cursor::time() const {
  return std::visit(
      [](const auto& it) -> std::optional<Number> {
        if constexpr (requires { it.time; }) return it.time;
        return std::nullopt;
      },
      *event_);
}

std::string Cursor::values(const event::Operand& operand) const {
  if (operand.mapped < operand.layout.extent()) return "not all in memory";
  const fpga::Type type = type_of(operand.type);
  const Number size = size_of(type);
  const Number width = operand.layout.row_bytes / size;
  std::string text;
  for (Number i = 0; i < std::min(width * operand.layout.rows, values_shown); ++i) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, bytes(operand) + i / width * operand.layout.pitch_bytes + i % width * size,
                size);
    text += fmt::format("{}{:g}", i == 0 ? "" : ", ", element_of(type, bits).value());
  }
  if (text.empty()) return "nothing";
  return width * operand.layout.rows > values_shown ? text + ", ..." : text;
}

std::string Cursor::text() const {
  const auto access = [&](std::string_view verb, const auto& it) {
    return fmt::format("{} {}{}", verb, describe_register(interface_, it.offset, it.value),
                       it.bytes == 8 ? "" : fmt::format(", {} bits", 8 * it.bytes));
  };
  return std::visit(
      event::Overload{
          [&](const event::Board& it) {
            return fmt::format("process {}: board {}, engine {}, seed {}{}", process(), it.name,
                               it.engine, it.seed,
                               it.stalls == 0 ? "" : fmt::format(", stalls {}%", it.stalls));
          },
          [&](const event::Write& it) {
            return access("write", it) +
                   (it.effect == event::Write::Effect::ignored ? ", ignored" : "");
          },
          [&](const event::Read& it) { return access("read ", it); },
          [&](const event::Start& it) {
            std::string inputs;
            for (const event::Operand& input : {it.x, it.y, table_}) {
              if (!input.name.empty()) inputs += text_of(input) + "; ";
            }
            return fmt::format("start operation {} ({}: {}): {}{}", it.number, it.engine,
                               it.function, inputs, text_of(it.output));
          },
          [&](const event::Finish& it) {
            return fmt::format("finish operation {} after {} cycles{}: scale {:#x}, digest {:016x}",
                               operation_, it.cycles, it.bus_error ? ", with a bus error" : "",
                               it.scale, it.data);
          },
          [&](const event::ControlCheck& it) {
            return fmt::format("control check {} of seed {}", it.index + 1, it.seed);
          },
          [&](const event::Launch& it) {
            return fmt::format("launch operation {}: {}, {}", it.number, it.kernel, shape_of(it));
          },
          [&](const event::Span& it) {
            return "  " + text_of(it, it.lane == Lane::task ? nullptr : &place(it));
          },
          [&](const event::Return& it) {
            return fmt::format("{} operation {} after {}, {} DRAM bytes",
                               it.stopped ? "stop" : "finish", operation_,
                               duration_text(it.duration), it.dram_bytes);
          },
          [&](const event::Copy& it) {
            return fmt::format("operation {}: {}, {} bytes in {}, digest {:016x}", it.number,
                               name_of(it.path), it.bytes, duration_text(it.duration), it.data);
          },
          [&](const event::End& it) { return fmt::format("end, with status {}", it.status); },
          [&](const auto&) { return soc_.text_of(*event_, operation_); }},
      *event_);
}

}  // namespace presil::recording
