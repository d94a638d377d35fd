// The driver of kd, behind /dev/fpgadrv0. It programs the registers that the other boards expose.
#include <array>
#include <bit>

#include "models/fpga/layers/command.h"
#include "sim/board/checks/addresses.h"
#include "sim/board/drivers/kd_requests.h"
#include "sim/board/drivers/paddle_driver.h"

namespace presil::fpga {
namespace {

using namespace kd;

constexpr auto unmodelled_requests = std::to_array<std::pair<std::uint32_t, std::string_view>>({
    {0x4050'4719, "the scale engine (SCALE)"},
    {0x4028'471A, "the normalize engine (NORMALIZE)"},
    {0x4006'4729, "the power stage (POWER_PARAMETER)"},
    {0x4008'472A, "the normalize stage (NORMALIZE_PARAMETER)"},
    {0x4008'4701, "the VERSION request"},
    {0x4018'470B, "the MEM_COPY request"},
    {0x4001'470E, "the BARRIER request"},
    {0x4010'4732, "the REG_READ request"},
    {0x4010'4733, "the REG_WRITE request"},
});

constexpr std::uint64_t row_alignment = row_alignment_of(Interface::kd);
constexpr std::uint64_t largest_field = 0xFFFF;  // of the width and the height

[[noreturn]] void refuse(Board& board, std::string_view what) {
  board.caller().end_run(
      {.kind = Kind::unsupported,
       .message = fmt::format("an ioctl asks for {}, which is not modelled", what),
       .fix = "run this step on the CPU"});
}

long invalid(Board& board, const std::string& problem) {
  board.caller().report({.kind = Kind::bad_register, .message = problem});
  return -EINVAL;
}

Layer layer_of(LayerKind kind, const Image& image, const Window& window) {
  return {.kind = kind,
          .height = {image.height, window.height, window.stride_height, image.pad_height},
          .width = {image.width, window.width, window.stride_width, image.pad_width},
          .channels = image.channels,
          .filters = image.channels,
          .row_alignment = row_alignment};
}

// What an ioctl asks of a layer's engine. The command has the program's own pointers.
struct LayerRequest {
  std::string_view name;
  LayerCommand command;
  bool relu = false;
  std::uint64_t output_scale = 0;
  std::optional<std::pair<std::uint16_t, std::uint16_t>> output_width_and_height;
};

class KdDriver final : public PaddleDriver {
 public:
  KdDriver(Board& board, CpuAccesses& cpu) : PaddleDriver(board, cpu) {}

  long open(std::uint16_t node) override;
  Mappable mmap(std::uint16_t node, std::uint64_t length, std::uint64_t offset) override;
  long on_bad_pointer(std::uint64_t address) override;
  void on_exit() override;

 private:
  long handle(std::uint16_t node, std::uint32_t request, std::uint64_t argument) override;
  std::vector<std::uint64_t> words_of(std::uint32_t request) override;
  long bypass(const Bypass& request);
  long add(const Add& request);
  long convolve(const Convolution& request);
  long pool(const Pooling& request);
  long convolve_depthwise(const Depthwise& request);
  long run_layer(LayerRequest request);
  bool read_scale(const char* owner, std::uint64_t address, Scale& scale);
  std::optional<std::uint64_t> translate(const char* role, std::uint64_t address, bool used);
  void prepare(bool relu);
  long await_interrupt();
  long store_scale(std::uint64_t address);

  bool inplace_relu_ = false;
  bool wanted_memory_node_ = false;
};

long KdDriver::open(std::uint16_t node) {
  wanted_memory_node_ |= node == memory_node;
  return PaddleDriver::open(node);
}

void KdDriver::on_exit() {
  if (!std::exchange(wanted_memory_node_, false) || board_.activity() != 0) return;
  board_.caller().reporter().say(
      Channel::note, "note: kd has no /dev/fpgamem0; is this driver for --board v1, v2 or v2-int8?",
      {});
}

KernelDriver::Mappable KdDriver::mmap(std::uint16_t node, std::uint64_t length,
                                      std::uint64_t offset) {
  if (offset == 0) return allocate(length);
  return refuse_to_map(
      node, length, offset,
      "map buffers at offset 0; a driver that maps registers needs --board v1, v2 or v2-int8");
}

std::optional<std::uint64_t> KdDriver::translate(const char* role, std::uint64_t address,
                                                 bool used) {
  if (!used) return memory_base;
  const BufferMap& buffers = board_.map_of(Space::program);
  if (const auto [buffer, offset] = buffers.find(address);
      buffer != nullptr && offset < buffer->all().end) {
    return buffer->allocation().physical.begin + offset;
  }
  const auto action = [&] { return fmt::format("an ioctl's {} starts at", role); };
  Finding problem = *address_problem(buffers, address, 1, action);
  problem.rule = role;
  board_.caller().report(std::move(problem));
  return std::nullopt;
}

void KdDriver::prepare(bool relu) {
  board_.write(offset_of("ACTIVATION"), pack("ACTIVATION.type", relu || inplace_relu_ ? 1 : 0));
  board_.write(offset_of("SCALE_PARAMETER"), 0);
}

long KdDriver::await_interrupt() {
  board_.finish_all();
  if (const auto due_ns = board_.injector().late_until_ns(); due_ns > board_.now_ns()) {
    board_.pass(*due_ns - board_.now_ns());
  }
  if (board_.read(offset_of("INTERRUPT")) != 0) return 0;
  return board_.injector().silenced_by() == Fault::bus_error ? -EIO : -ETIMEDOUT;
}

long KdDriver::store_scale(std::uint64_t address) {
  const std::uint64_t pair = std::rotl(board_.read(offset_of("SCALE_PARAMETER")), 32);
  if (address == 0) return 0;
  if (!cpu_.copy_to_program(address, std::as_bytes(std::span(&pair, 1)))) {
    return on_bad_pointer(address);
  }
  // Whether the kernel or the device stores it is unknown, so in a buffer both views get it.
  const auto [buffer, offset] = board_.map_of(Space::program).find(address);
  if (buffer != nullptr) buffer->flush(range_at(offset, sizeof pair));
  return 0;
}

// The scale is all that this driver copies to the program.
long KdDriver::on_bad_pointer(std::uint64_t address) {
  board_.caller().report(
      {.kind = Kind::bad_address,
       .rule = "scale",
       .message = fmt::format("the output's scale pointer {:#x} is not writable memory", address),
       .fix = "point it at two floats"});
  return -EFAULT;
}

long KdDriver::bypass(const Bypass& request) {
  const Image& image = request.image;
  board_.log().call([&] {
    return fmt::format("ioctl BYPASS types={}>{} c={} h={} w={}", request.input_type,
                       request.output_type, image.channels, image.height, image.width);
  });
  if (request.input_type > 1 || request.output_type > 1) {
    return invalid(board_, fmt::format("BYPASS has data types {} and {}; 0 is fp16 and 1 is fp32",
                                       request.input_type, request.output_type));
  }
  std::uint64_t elements = std::uint64_t{image.channels} * image.width;
  if (__builtin_mul_overflow(elements, image.height, &elements)) elements = ~0ULL;
  const auto source = translate("source", image.data, elements > 0);
  const auto destination = translate("destination", request.output.data, elements > 0);
  if (!source || !destination) return -EFAULT;

  prepare(false);
  board_.write(offset_of("CONVERT_SRC_ADDR"), *source);
  board_.write(offset_of("CONVERT_DST_ADDR"), *destination);
  board_.write(offset_of("CONVERT_LENGTH"), elements);
  board_.write(offset_of("CONVERT_CMD"), request.input_type * 2 + request.output_type);
  const long result = await_interrupt();
  return result != 0 ? result : store_scale(request.output.scale);
}

long KdDriver::add(const Add& request) {
  const Image& shape = request.x;
  board_.log().call([&] {
    return fmt::format("ioctl EW const0={:#x} const1={:#x} relu={} c={} h={} w={}", request.const0,
                       request.const1, request.relu, shape.channels, shape.height, shape.width);
  });
  const std::uint64_t row = std::uint64_t{shape.channels} * shape.width;
  const std::uint64_t pitch = round_up(row, row_alignment);
  if (shape.height != 0 && row > board_.params().memory_bytes / shape.height) {
    return invalid(board_, fmt::format("EW has a shape of {}x{}x{}, more than the board's memory",
                                       shape.channels, shape.height, shape.width));
  }
  const bool used = row > 0 && shape.height > 0;
  const auto x = translate("x", request.x.data, used);
  const auto y = translate("y", request.y.data, used);
  const auto output = translate("output", request.output.data, used);
  if (!x || !y || !output) return -EFAULT;

  // The shape register is narrower than the request: a wide row goes as channels, and a tall image
  // in parts that share the scale.
  const bool wide = shape.width > largest_field;
  prepare(request.relu != 0);
  std::uint64_t done = 0;
  do {
    const std::uint64_t rows = used ? std::min(shape.height - done, largest_field) : 0;
    const std::uint64_t skip = done * pitch * 2;
    board_.write(offset_of("EW_IMAGE0_BASE_ADDR"), *x + skip);
    board_.write(offset_of("EW_IMAGE1_BASE_ADDR"), *y + skip);
    board_.write(offset_of("EW_RESULT_BASE_ADDR"), *output + skip);
    board_.write(offset_of("EW_DATA_LEN"), row * rows);
    board_.write(offset_of("EW_IMAGE_PIXEL"),
                 pack("EW_IMAGE_PIXEL.channels", wide ? row : shape.channels) |
                     pack("EW_IMAGE_PIXEL.width", wide ? 1 : shape.width) |
                     pack("EW_IMAGE_PIXEL.height", rows));
    board_.write(offset_of("EW_IMAGE_AMOUNT_PER_ROW"), pitch);
    board_.write(offset_of("EW_COEFFICIENT"), pack("EW_COEFFICIENT.const0", request.const0) |
                                                  pack("EW_COEFFICIENT.const1", request.const1));
    board_.write(offset_of("EW_CMD"), 0);
    if (const long result = await_interrupt(); result != 0) return result;
    done += rows;
  } while (used && done < shape.height);
  return store_scale(request.output.scale);
}

std::vector<std::uint64_t> KdDriver::words_of(std::uint32_t request) {
  Convolution it{};
  if (request != convolution_request ||
      !cpu_.read_argument(std::as_writable_bytes(std::span(&it, 1)))) {
    return {};
  }
  return {it.image.scale, it.filter_scale};
}

bool KdDriver::read_scale(const char* owner, std::uint64_t address, Scale& scale) {
  if (cpu_.read_word(address, std::as_writable_bytes(std::span<Scale, 1>(&scale, 1)))) return true;
  board_.caller().report(
      {.kind = Kind::bad_address,
       .rule = fmt::format("{} scale", owner),
       .message = fmt::format("the {} scale pointer {:#x} is not readable memory", owner, address),
       .fix = "point it at two floats"});
  return false;
}

long KdDriver::convolve(const Convolution& request) {
  Layer layer = layer_of(LayerKind::convolution, request.image, request.window);
  layer.filters = request.filter_count;
  layer.groups = request.groups;
  if (!read_scale("image's", request.image.scale, layer.image_scale) ||
      !read_scale("filters'", request.filter_scale, layer.filter_scale)) {
    return -EFAULT;
  }
  return run_layer(
      {.name = "CONV",
       .command = {layer, request.image.data, request.filters, request.table, request.output.data},
       .relu = request.relu != 0,
       .output_scale = request.output.scale});
}

long KdDriver::pool(const Pooling& request) {
  if (request.mode > 1) {
    return invalid(board_,
                   fmt::format("POOLING has mode {}; 0 is max and 1 is average", request.mode));
  }
  const LayerKind kind = request.mode == 0 ? LayerKind::max_pooling : LayerKind::average_pooling;
  Layer layer = layer_of(kind, request.image, request.window);
  layer.factor = request.reciprocal;
  return run_layer(
      {.name = "POOLING",
       .command = {.layer = layer, .image = request.image.data, .output = request.output.data},
       .output_scale = request.output.scale,
       .output_width_and_height = {{request.output_width, request.output_height}}});
}

long KdDriver::convolve_depthwise(const Depthwise& request) {
  if (request.sub_convolutions > 1) refuse(board_, "a transposed convolution (DWCONV)");
  if (request.sub_convolutions == 0) {
    return invalid(board_, "DWCONV has 0 as its number of sub-convolutions, but that must be 1");
  }
  const Layer layer = layer_of(LayerKind::depthwise, request.image, request.window);
  return run_layer(
      {.name = "DWCONV",
       .command = {layer, request.image.data, request.filter, request.bias, request.output.data},
       .relu = request.relu != 0,
       .output_scale = request.output.scale,
       .output_width_and_height = {{request.output_width, request.output_height}}});
}

long KdDriver::run_layer(LayerRequest request) {
  LayerCommand& command = request.command;
  const Layer& layer = command.layer;
  if (std::optional<Finding> problem = shape_problem(layer)) {
    if (problem->kind == Kind::unsupported) board_.caller().end_run(std::move(*problem));
    board_.caller().report(std::move(*problem));
    return -EINVAL;
  }
  board_.log().call([&] {
    return fmt::format("ioctl {} {}, relu={}", request.name, description_of(layer),
                       request.relu ? 1 : 0);
  });
  if (const auto& given = request.output_width_and_height;
      given && (given->first != layer.width.outputs() || given->second != layer.height.outputs())) {
    return invalid(board_,
                   fmt::format("{} has an output {} wide and {} high, but its image, window "
                               "and padding give one {} wide and {} high",
                               request.name, given->first, given->second, layer.width.outputs(),
                               layer.height.outputs()));
  }
  const bool has_filters =
      layer.kind == LayerKind::convolution || layer.kind == LayerKind::depthwise;
  const auto image = translate("image", command.image, true);
  const auto filters = translate("filter", command.filters, has_filters);
  const auto table = translate("bias", command.table, has_filters);
  const auto output = translate("output", command.output, true);
  if (!image || !filters || !table || !output) return -EFAULT;

  const LayerCommand physical{layer, *image, *filters, *table, *output};
  for (const auto& [place, value, formula] : fields_of(physical, usual_tiling(layer))) {
    if (place.field.can_hold(value)) continue;
    return invalid(board_,
                   fmt::format("{} has a shape that is too large for the engine: {} ({}) "
                               "does not fit {}.{}",
                               request.name, value, formula, place.in->name, place.field.name));
  }

  prepare(request.relu);
  for (const RegisterWrite& write : writes_of(physical)) board_.write(write.offset, write.value);
  const long result = await_interrupt();
  return result != 0 ? result : store_scale(request.output_scale);
}

long KdDriver::handle(std::uint16_t /*node*/, std::uint32_t request, std::uint64_t /*argument*/) {
  switch (request) {
    case invalidate_request:
      return with_request<CacheRequest>([&](const CacheRequest& it) {
        return board_.invalidate(Space::program, it.address, it.bytes);
      });
    case flush_request:
      return with_request<CacheRequest>([&](const CacheRequest& it) {
        return board_.flush(Space::program, it.address, it.bytes);
      });
    case bypass_request:
      return with_request<Bypass>([&](const Bypass& it) { return bypass(it); });
    case add_request:
      return with_request<Add>([&](const Add& it) { return add(it); });
    case convolution_request:
      return with_request<Convolution>([&](const Convolution& it) { return convolve(it); });
    case pooling_request:
      return with_request<Pooling>([&](const Pooling& it) { return pool(it); });
    case depthwise_request:
      return with_request<Depthwise>([&](const Depthwise& it) { return convolve_depthwise(it); });
    case inplace_request:
      return with_request<Inplace>([&](const Inplace& it) {
        board_.log().call([&] { return fmt::format("ioctl INPLACE relu={}", it.relu); });
        if (it.power != 0) refuse(board_, "the power stage (INPLACE)");
        if (it.normalize != 0) refuse(board_, "the normalize stage (INPLACE)");
        inplace_relu_ = it.relu != 0;
        return 0;
      });
    case reset_request:
      board_.log().call([] { return "ioctl RESET"; });
      inplace_relu_ = false;
      return 0;
    default:
      for (const auto& [number, name] : unmodelled_requests) {
        if (number == request) refuse(board_, name);
      }
      return -ENOTTY;
  }
}

}  // namespace

std::unique_ptr<KernelDriver> make_kd_driver(Board& board, CpuAccesses& cpu) {
  return std::make_unique<KdDriver>(board, cpu);
}

}  // namespace presil::fpga
