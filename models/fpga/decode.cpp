#include "models/fpga/decode.h"

#include <fmt/core.h>

#include <optional>

namespace presil::fpga {
namespace {

constexpr std::uint64_t int8_row_alignment = 32;

// Keeps the first problem that it meets, and reads on with harmless values.
class Decoder {
 public:
  explicit Decoder(const RegisterValues& values) : values_(values) {}

  void bypass(Interface interface) {
    function_.mode = Mode(at_most("CONVERT_CMD.mode", std::uint64_t(Mode::int8_to_fp16)));
    read_activation();
    const std::uint64_t length = at_most("CONVERT_LENGTH.elements", bus_limit - 1);
    if (interface == Interface::v2_int8) {
      expect("CONVERT_WR_LENGTH.elements", length, "CONVERT_LENGTH");
      if (function_.mode == Mode::int8_to_fp16 && function_.activation == Activation::sigmoid) {
        function_.mode = Mode::int8_sigmoid;
      }
    }
    operation_.rows = {length, length, 1};
    input("source", "CONVERT_SRC_ADDR.address");
    output("destination", "CONVERT_DST_ADDR.address");
  }

  void add_fp16() {
    function_.mode = Mode::add_fp16;
    expect("EW_CMD.mode", 0, "the only command");
    read_activation();
    function_.const0 = values_["EW_COEFFICIENT.const0"];
    function_.const1 = values_["EW_COEFFICIENT.const1"];
    operation_.channels = values_["EW_IMAGE_PIXEL.channels"];
    const std::uint64_t width = operation_.channels * values_["EW_IMAGE_PIXEL.width"];
    const std::uint64_t height = values_["EW_IMAGE_PIXEL.height"];
    const std::uint64_t pitch = at_most("EW_IMAGE_AMOUNT_PER_ROW.pitch", bus_limit - 1);
    expect("EW_DATA_LEN.elements", width * height, "C x H x W of EW_IMAGE_PIXEL");
    if (pitch < width) {
      reject("EW_IMAGE_AMOUNT_PER_ROW.pitch", fmt::format("at least {} (C x W)", width));
    }
    operation_.rows = {width, pitch, height};
    input("x", "EW_IMAGE0_BASE_ADDR.address");
    input("y", "EW_IMAGE1_BASE_ADDR.address");
    output("output", "EW_RESULT_BASE_ADDR.address");
  }

  // The pooling block as a window two rows high, over rows that alternate between x and y.
  void add_int8() {
    function_.mode = Mode::add_int8;
    const std::uint64_t mode = values_["POOLING_CMD.mode"];
    if (mode == 1 || mode == 4 || mode == 8) {
      problem_ = unsupported("a command for",
                             mode == 1 ? "the depthwise convolution engine" : "the pooling engine",
                             offset_of("POOLING_CMD"));
    }
    expect("POOLING_CMD.mode", pooling_add_mode, "the add");
    if (values_["POOLING_CMD.relu"] != 0) function_.activation = Activation::leaky_relu;
    function_.const0 = values_["POOLING_FACTORS.const0"];
    function_.const1 = values_["POOLING_FACTORS.const1"];
    function_.quantizer = values_["POOLING_FACTORS.quantizer"];
    const std::uint64_t height = values_["POOLING_SIZE.last_row"] + 1;
    const std::uint64_t pitch = (values_["POOLING_SIZE.last_column"] + 1) * int8_row_alignment;
    for (const Place place : {Place("POOLING_WINDOW.rows"), Place("POOLING_SIZE.rows_read")}) {
      expect(place, 2 * height, "2H, with H from POOLING_SIZE.last_row");
    }
    for (const Place place :
         {Place("POOLING_ROW.pitch"), Place("POOLING_ROW.end"), Place("POOLING_RESULT.pitch")}) {
      expect(place, pitch, "R, from POOLING_SIZE.last_column");
    }
    expect("POOLING_ROW_STEP.step", 2 * pitch, "2R");
    static constexpr auto fixed = std::to_array<std::pair<Place, std::uint64_t>>({
        {Place("POOLING_WINDOW.last_row"), 1},
        {Place("POOLING_WINDOW.height"), 2},
        {Place("POOLING_WINDOW.last_column"), 0},
        {Place("POOLING_WINDOW.stride"), 2},
        {Place("POOLING_WINDOW.padding"), 0},
        {Place("POOLING_CHANNELS.channels"), int8_row_alignment},
        {Place("POOLING_ROW_STEP.padding"), 0},
        {Place("POOLING_COLUMN_STEP.step"), int8_row_alignment},
        {Place("POOLING_COLUMN_STEP.padding"), 0},
        {Place("POOLING_FILTER.value"), 0},
    });
    for (const auto& [place, value] : fixed) expect(place, value, "as in every add");
    operation_.rows = {pitch, pitch, height};
    input("x", "POOLING_IMAGES.x");
    input("y", "POOLING_IMAGES.y");
    output("output", "POOLING_RESULT.address");
  }

  Decoded result() {
    const Rows& rows = operation_.rows;
    if (function_.activation == Activation::softmax &&
        (rows.width % 2 != 0 || rows.pitch % 2 != 0)) {
      fail(Kind::bad_register, "softmax pairs",
           fmt::format("softmax works on pairs, but a row has {} elements at a pitch of {}",
                       rows.width, rows.pitch),
           "make both even");
    }
    if (problem_) return *problem_;
    return std::move(operation_);
  }

 private:
  void fail(Kind kind, std::string rule, std::string message, std::string fix) {
    if (problem_) return;
    problem_ = Finding{.kind = kind,
                       .rule = std::move(rule),
                       .message = std::move(message),
                       .fix = std::move(fix),
                       .final = true};
  }

  void reject(Place place, std::string_view wanted, std::string fix = "") {
    const std::string name = fmt::format("{}.{}", place.in->name, place.field.name);
    fail(Kind::bad_register, name,
         fmt::format(
             "a command was written while {} ({:#05x}, bits {}:{}) is {}, but it must be {}", name,
             place.in->offset, place.field.high, place.field.low, values_[place], wanted),
         fix.empty() ? "write every register of the engine before its command" : std::move(fix));
  }

  void expect(Place place, std::uint64_t value, std::string_view why) {
    if (values_[place] != value) reject(place, fmt::format("{} ({})", value, why));
  }

  std::uint64_t at_most(Place place, std::uint64_t limit) {
    if (values_[place] <= limit) return values_[place];
    reject(place, fmt::format("at most {}", limit));
    return 0;
  }

  void read_activation() {
    if (values_["ACTIVATION.type"] == 0xFFFF'FFFF) {
      reject("ACTIVATION.type", "at most 4",
             "a negative slope was sign-extended over the type; mask the slope to 16 bits");
    }
    function_.activation = Activation(at_most("ACTIVATION.type", activation_names.size() - 1));
    function_.slope = values_["ACTIVATION.slope"];
  }

  Operand operand(std::string_view name, Place address, Type type) {
    const Rows& rows = operation_.rows;
    const std::uint32_t size = size_of(type);
    const Operand made{
        {values_[address], rows.width * size, rows.pitch * size, rows.count}, name, size};
    if (made.address >= bus_limit) {
      fail(Kind::bad_address, "bus width",
           fmt::format("the {} address {:#x} in {} does not fit the bus's 32 bits", name,
                       made.address, address.in->name),
           "give the device a physical address, not a pointer");
    } else if (made.extent() > bus_limit - made.address) {
      fail(Kind::out_of_bounds, "bus width",
           fmt::format("the {} of {} bytes at {:#x} runs past the end of the bus's 32 bits", name,
                       made.extent(), made.address),
           "check the length and the shape");
    }
    return made;
  }

  void input(std::string_view name, Place address) {
    operation_.input_list.push_back(operand(name, address, info(function_.mode).input));
  }

  void output(std::string_view name, Place address) {
    operation_.output = operand(name, address, info(function_.mode).output);
  }

  const RegisterValues& values_;
  Operation operation_;
  Function& function_ = operation_.function;
  std::optional<Finding> problem_;
};

}  // namespace

Decoded decode_bypass(Interface interface, const RegisterValues& values) {
  Decoder decoder(values);
  decoder.bypass(interface);
  return decoder.result();
}

Decoded decode_add(Interface interface, const RegisterValues& values) {
  Decoder decoder(values);
  if (interface == Interface::v2_int8) {
    decoder.add_int8();
  } else {
    decoder.add_fp16();
  }
  return decoder.result();
}

Finding unsupported(std::string_view action, std::string_view part, std::uint32_t offset) {
  return {.kind = Kind::unsupported,
          .rule = std::string(part),
          .message = fmt::format("{} {} ({:#05x}), which is not modelled", action, part, offset),
          .fix =
              "only the bypass and element-wise add engines are modelled; run this step on the "
              "CPU",
          .final = true};
}

}  // namespace presil::fpga
