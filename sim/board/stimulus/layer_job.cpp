#include "sim/board/stimulus/layer_job.h"

#include <bit>
#include <cstring>

namespace presil::fpga::stimulus {
namespace {

constexpr std::size_t most_channels = 600;

bool one_in(Random& random, unsigned count) { return random() % count == 0; }

// From 2^exponent up to twice that.
float random_float(Random& random, int exponent) {
  const auto fraction = static_cast<std::uint32_t>(random() & 0x7F'FFFF);
  return std::bit_cast<float>(static_cast<std::uint32_t>(127 + exponent) << 23 | fraction);
}

// Its magnitude is from 2^(exponent - 3) up to 2^(exponent + 1), and its sign is random.
std::uint16_t random_half(Random& random, int exponent) {
  const std::uint64_t bits = random();
  return (bits & 0x83FF) | (15 + exponent - (bits >> 16) % 4) << 10;
}

Axis random_axis(Random& random, std::size_t most) {
  constexpr auto windows = std::to_array<std::uint64_t>({1, 1, 2, 3, 3, 3, 5, 7});
  Axis axis;
  axis.size = log_uniform(random, 1, std::min<std::size_t>(most, 300));
  axis.window = windows[random() % windows.size()];
  axis.stride = one_in(random, 2) ? 1 : 1 + random() % 3;
  axis.padding = one_in(random, 2) ? axis.window / 2 : random() % (axis.window + 1);
  return axis;
}

void draw_shape(Random& random, Layer& layer, std::size_t elements) {
  layer.channels = log_uniform(random, 1, std::min(elements, most_channels));
  if (one_in(random, 3)) layer.channels = round_up(layer.channels, 16);
  const std::size_t pixels = std::max<std::size_t>(elements / layer.channels, 1);
  layer.width = random_axis(random, pixels);
  layer.height = random_axis(random, std::max<std::size_t>(pixels / layer.width.size, 1));
  if (one_in(random, 6)) {
    for (Axis* axis : {&layer.height, &layer.width}) *axis = {axis->size, 1, 1, 0};
  } else if (one_in(random, 6)) {
    for (Axis* axis : {&layer.height, &layer.width}) *axis = {axis->size, axis->size, 1, 0};
  }
  layer.groups = 1;
  layer.filters = layer.channels;
  if (layer.kind != LayerKind::convolution) return;
  layer.filters = log_uniform(random, 1, most_channels);
  if (layer.type == Type::fp16 && one_in(random, 4)) layer.groups = 2 + random() % 3;
  layer.channels = round_up(layer.channels, layer.groups);
  layer.filters = round_up(layer.filters, layer.groups);
}

void draw_constants(Random& random, Layer& layer) {
  const auto window_bits = static_cast<int>(std::bit_width(layer.window_pixels()));
  if (layer.type == Type::int8) {
    const bool has_relu = layer.kind == LayerKind::convolution && one_in(random, 2);
    layer.activation = has_relu ? Activation::leaky_relu : Activation::none;
    const float factor = one_in(random, 2) ? 0.25F : random_float(random, 1 - window_bits);
    layer.factor = std::bit_cast<std::uint32_t>(factor);
    return;
  }
  layer.activation = Activation(random() % (one_in(random, 2) ? 2 : activation_names.size()));
  layer.slope = one_in(random, 2) ? 0 : random_half(random, -2);
  layer.factor = random_half(random, -std::min(window_bits, 10)) & 0x7FFF;
  // An image's values are below 4, so a few saturate.
  const float gain = one_in(random, 2) ? 32 : random_float(random, 5);
  layer.image_scale = {1 / gain, gain};
  const float step = random_float(random, -8);
  layer.filter_scale = {step, 1 / step};
}

// Returns the end of the last operand.
std::uint64_t place_operands(Random& random, LayerCommand& command) {
  const Operation sizes = operation_of(command);
  std::uint64_t next = memory_base;
  const auto place = [&](const Operand& operand) {
    const std::uint64_t offset = one_in(random, 2) ? 0 : random() % page_bytes;
    const std::uint64_t address = round_up(next, page_bytes) + offset;
    next = address + operand.rows * operand.pitch_bytes;
    return address;
  };
  command.image = place(sizes.inputs()[0]);
  if (sizes.inputs().size() > 1) {
    command.filters = place(sizes.inputs()[1]);
    command.table = place(sizes.inputs()[2]);
  }
  command.output = place(sizes.output);
  return next;
}

bool engine_takes(const LayerCommand& command) {
  const Layer& layer = command.layer;
  if (layer.kind == LayerKind::convolution && layer.filters > filter_capacity(layer)) return false;
  return std::ranges::all_of(fields_of(command, usual_tiling(layer)), [](const FieldValue& it) {
    return it.place.field.of(pack(it.place, it.value)) == it.value;
  });
}

template <typename Draw>
void fill_with(std::span<std::byte> bytes, Draw draw) {
  for (std::size_t i = 0; (i + 1) * sizeof draw(i) <= bytes.size(); ++i) {
    const auto value = draw(i);
    std::memcpy(&bytes[i * sizeof value], &value, sizeof value);
  }
}

// The scales bring most results into the range of the output's type.
void fill_table(Random& random, const Layer& layer, std::span<std::byte> table) {
  const int sum_exponent = 12 + static_cast<int>(std::bit_width(layer.depth())) / 2;
  const bool is_int8 = layer.type == Type::int8;
  const int result_exponent = is_int8 ? 5 : 0;
  const int scale_exponent = result_exponent - sum_exponent + (is_int8 ? 0 : 13);
  fill_with(table, [&](std::size_t i) {
    const bool is_bias = i % 8 < 4;
    const float value = random_float(random, is_bias ? result_exponent - 1 : scale_exponent);
    return one_in(random, 2) ? value : -value;
  });
}

}  // namespace

LayerJob random_layer(Random& random, Interface interface, std::size_t elements) {
  using enum LayerKind;
  constexpr std::array kinds{convolution, convolution, max_pooling, average_pooling, depthwise};
  const bool is_int8 = interface == Interface::v2_int8;
  LayerJob job;
  Layer& layer = job.command.layer;
  layer.kind = kinds[random() % (kinds.size() - (is_int8 ? 1 : 0))];
  layer.type = is_int8 ? Type::int8 : Type::fp16;
  layer.row_alignment = row_alignment_of(interface);
  job.restarts_scale = !one_in(random, 4);
  while (true) {
    draw_shape(random, layer, elements);
    draw_constants(random, layer);
    if (layer.height.size * layer.row() > elements || shape_problem(layer)) continue;
    const std::uint64_t end = place_operands(random, job.command);
    const bool fits = end + page_bytes <= memory_base + memory_for(elements);
    if (fits && engine_takes(job.command)) return job;
  }
}

void fill_inputs(Random& random, const LayerJob& job, std::byte* memory) {
  const Operation operation = operation_of(job.command);
  const bool has_special_values = one_in(random, 4);
  for (const Operand& input : operation.inputs()) {
    const std::span<std::byte> bytes(memory + (input.address - memory_base), input.extent());
    if (input.type() == Type::int8 || has_special_values) {
      fill_random(random, input.type(), bytes);
    } else if (input.type() == Type::fp32) {
      fill_table(random, job.command.layer, bytes);
    } else {
      fill_with(bytes, [&](std::size_t /*index*/) { return random_half(random, 1); });
    }
  }
  if (job.command.layer.type != Type::int8) return;
  // The engine is not told the width, so it may take a row's padding for columns.
  const Operand& image = operation.inputs().front();
  for (std::size_t row = 0; row < image.rows; ++row) {
    std::byte* const start = memory + (image.address - memory_base) + row * image.pitch_bytes;
    std::fill(start + image.row_bytes, start + image.pitch_bytes, std::byte{0});
  }
}

std::vector<RegisterWrite> writes_of(const LayerJob& job) {
  const Layer& layer = job.command.layer;
  std::vector<RegisterWrite> writes = writes_of(job.command);
  if (job.restarts_scale) writes.insert(writes.begin(), {scale_offset, 0});
  if (layer.type == Type::fp16) {
    const std::uint64_t activation = pack("ACTIVATION.type", std::uint64_t(layer.activation));
    writes.insert(writes.begin(), {offset_of("ACTIVATION"), activation | layer.slope});
  }
  return writes;
}

}  // namespace presil::fpga::stimulus
