#include "sim/board/trace/coverage.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "models/fpga/engines.h"
#include "sim/board/trace/control_coverage.h"

namespace presil::fpga {
namespace {

using Names = std::initializer_list<std::string_view>;

constexpr auto float_values =
    std::to_array<std::string_view>({"zero", "minus zero", "subnormal", "infinity", "NaN"});
constexpr auto int8_values = std::to_array<std::string_view>({"zero", "127", "-127 or less"});
constexpr auto alignments = std::to_array<std::string_view>(
    {"on a bus word", "inside a bus word", "inside an element", "across 4 KiB"});

std::span<const std::string_view> values_of(Type type) {
  return type == Type::int8 ? std::span<const std::string_view>(int8_values) : float_values;
}

// A bit for each of values_of's that occurs. Without branches, so that the compiler vectorises it.
template <typename Bits>
[[gnu::always_inline]] inline unsigned scan(const std::byte* bytes, std::uint64_t count) {
  constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);
  constexpr auto normal = static_cast<Bits>(sizeof(Bits) == 2 ? 0x400 : 0x80'0000);
  constexpr Bits infinity = sign - normal;
  Bits found = 0;
  for (std::uint64_t i = 0; i < count; ++i) {
    Bits bits;
    std::memcpy(&bits, bytes + i * sizeof bits, sizeof bits);
    const Bits size = bits & (sign - 1);
    if constexpr (sizeof(Bits) == 1) {
      found |= (bits == 0 ? 1 : 0) | (bits == 127 ? 2 : 0) | ((bits | 1) == 0x81 ? 4 : 0);
    } else {
      found |= (bits == 0 ? 1 : 0) | (bits == sign ? 2 : 0) |
               (static_cast<Bits>(size - 1) < normal - 1 ? 4 : 0) | (size == infinity ? 8 : 0) |
               (size > infinity ? 16 : 0);
    }
  }
  return found;
}

[[gnu::target_clones("avx2", "default")]] unsigned scan(Type type, const std::byte* bytes,
                                                        std::uint64_t size) {
  if (type == Type::int8) return scan<std::uint8_t>(bytes, size);
  return type == Type::fp16 ? scan<std::uint16_t>(bytes, size / 2)
                            : scan<std::uint32_t>(bytes, size / 4);
}

Coverage::Words value_bin(std::string_view side, Type type, std::string_view value) {
  return {type_names[std::size_t(type)], " ", side, " ", value};
}

Coverage::Words activation_bin(const Function& function) {
  return {info(function.mode).name, ", ", activation_names[std::size_t(function.activation)]};
}

}  // namespace

Coverage::Coverage(const Params& params, Reporter& reporter)
    : reporter_(reporter),
      interface_(params.interface),
      beat_bytes_(params.dma.bus_bits / 8),
      burst_bytes_(beat_bytes_ * params.dma.burst_beats) {
  for (const EngineInfo& engine : rtl_engines) declare("commands", {engine.name});
  for (const auto bin : Names{"scale restarted", "scale carried on"}) {
    declare("commands", {bin});
  }
  for (const Function& function : functions_of(params.interface)) {
    const ModeInfo& mode = info(function.mode);
    declare("types", {mode.name});
    declare("activations", activation_bin(function));
    for (const auto& [side, type] : {std::pair("input", mode.input), {"output", mode.output}}) {
      for (const auto value : values_of(type))
        declare("special values", value_bin(side, type, value));
    }
  }
  for (const auto side : Names{"input", "output"}) {
    for (const auto bin : alignments) declare("alignments", {side, " ", bin});
  }
  for (const auto bin : Names{"empty", "under one bus word", "up to one burst", "several bursts",
                              "several rows", "in place"}) {
    declare("shapes", {bin});
  }
  if (params.interface != Interface::v2_int8) declare("shapes", {"padded rows"});
  if (reporter.settings().engine == EngineKind::model) return;
  ControlCoverage::declare_bins(reporter);
}

Reporter::Counter& Coverage::declare(std::string_view group, const Words& bin) {
  Key key{group.begin()};
  std::ranges::transform(bin, key.begin() + 1, &std::string_view::data);
  Reporter::Counter*& counter = bins_[key];
  if (counter == nullptr) {
    counter =
        &reporter_.counter("coverage", fmt::format("{}: {}", group, fmt::join(bin, "")), "hits");
  }
  return *counter;
}

void Coverage::on_start(const Operation& operation, MemoryPort& memory) {
  hit("commands", {operation.restarts_scale ? "scale restarted" : "scale carried on"});
  if (operation.layer) return note_layer(*operation.layer);
  const ModeInfo& mode = info(operation.function.mode);
  hit("commands", {operation.name});
  hit("types", {mode.name});
  hit("activations", activation_bin(operation.function));
  note_shape(operation);
  if (operation.output.extent() == 0) return;
  note_alignment("output", operation.output);
  for (const Operand& input : operation.inputs()) {
    note_alignment("input", input);
    note_values("input", input, mode.input, memory.map(input));
  }
}

void Coverage::on_finish(const Operation& operation, const std::byte* output) {
  if (operation.layer) return;
  note_values("output", operation.output, info(operation.function.mode).output, output);
}

// A run has these bins only once it has had a layer, since most suites are about the RTL's engines.
void Coverage::note_layer(const Layer& layer) {
  const bool is_int8 = interface_ == Interface::v2_int8;
  const bool is_dense = layer.row() == layer.pitch() && layer.output_row() == layer.output_pitch();
  const std::initializer_list<std::pair<std::string_view, bool>> traits{
      {"padding", layer.height.padding + layer.width.padding != 0},
      {"a stride", layer.height.stride * layer.width.stride != 1},
      {"one output pixel", layer.output_pixels() == 1},
      {"padded rows", !is_dense}};
  for (const LayerKind kind : {LayerKind::convolution, LayerKind::max_pooling,
                               LayerKind::average_pooling, LayerKind::depthwise}) {
    if (is_int8 && kind == LayerKind::depthwise) continue;
    const auto note = [&](std::string_view trait, bool has_it) {
      declare("layers", {name_of(kind), " with ", trait}) += kind == layer.kind && has_it ? 1 : 0;
    };
    for (const auto& [trait, has_it] : traits) note(trait, has_it);
    if (!is_int8 || kind == LayerKind::convolution) {
      note("an activation", layer.activation != Activation::none);
    }
    if (!is_int8 && kind == LayerKind::convolution) note("groups", layer.groups != 1);
  }
}

void Coverage::note_shape(const Operation& operation) {
  const Operand& output = operation.output;
  const std::uint64_t bytes = output.extent();
  if (bytes == 0) return hit("shapes", {"empty"});
  if (bytes < beat_bytes_) {
    hit("shapes", {"under one bus word"});
  } else {
    hit("shapes", {bytes <= burst_bytes_ ? "up to one burst" : "several bursts"});
  }
  if (output.rows > 1) hit("shapes", {"several rows"});
  if (output.rows > 1 && output.pitch_bytes > output.row_bytes) hit("shapes", {"padded rows"});
  if (std::ranges::count(operation.inputs(), output.address, &Operand::address) != 0) {
    hit("shapes", {"in place"});
  }
}

void Coverage::note_alignment(std::string_view side, const Operand& operand) {
  const std::uint64_t address = operand.address;
  const auto note = [&](std::size_t bin) { hit("alignments", {side, " ", alignments[bin]}); };
  note(address % beat_bytes_ == 0 ? 0 : address % operand.element_bytes == 0 ? 1 : 2);
  if (address % page_bytes + operand.extent() > page_bytes) note(3);
}

void Coverage::note_values(std::string_view side, const Operand& operand, Type type,
                           const std::byte* bytes) {
  if (bytes == nullptr || operand.extent() == 0) return;
  unsigned found = 0;
  if (operand.pitch_bytes == operand.row_bytes) {
    found = scan(type, bytes, operand.extent());
  } else {
    for (std::uint64_t row = 0; row < operand.rows; ++row) {
      found |= scan(type, bytes + row * operand.pitch_bytes, operand.row_bytes);
    }
  }
  for (std::size_t i = 0; i < values_of(type).size(); ++i) {
    if ((found >> i & 1) != 0) hit("special values", value_bin(side, type, values_of(type)[i]));
  }
}

}  // namespace presil::fpga
