#include "models/fpga/decode.h"

#include <fmt/core.h>

#include "models/fpga/field_reader.h"

namespace presil::fpga {
namespace {

constexpr std::uint64_t int8_row_alignment = 32;

class Decoder {
 public:
  explicit Decoder(const RegisterValues& values) : fields_(values) {}

  void bypass(Interface interface) {
    function_.mode = Mode(fields_.at_most("CONVERT_CMD.mode", std::uint64_t(Mode::int8_to_fp16)));
    read_activation();
    const std::uint64_t length = fields_.at_most("CONVERT_LENGTH.elements", bus_limit - 1);
    if (interface == Interface::v2_int8) {
      fields_.expect("CONVERT_WR_LENGTH.elements", length, "CONVERT_LENGTH");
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
    fields_.expect("EW_CMD.mode", 0, "the only command");
    read_activation();
    function_.const0 = fields_["EW_COEFFICIENT.const0"];
    function_.const1 = fields_["EW_COEFFICIENT.const1"];
    operation_.channels = fields_["EW_IMAGE_PIXEL.channels"];
    const std::uint64_t width = operation_.channels * fields_["EW_IMAGE_PIXEL.width"];
    const std::uint64_t height = fields_["EW_IMAGE_PIXEL.height"];
    const std::uint64_t pitch = fields_.at_most("EW_IMAGE_AMOUNT_PER_ROW.pitch", bus_limit - 1);
    fields_.expect("EW_DATA_LEN.elements", width * height, "C x H x W of EW_IMAGE_PIXEL");
    if (pitch < width) {
      fields_.reject("EW_IMAGE_AMOUNT_PER_ROW.pitch", fmt::format("at least {} (C x W)", width));
    }
    operation_.rows = {width, pitch, height};
    input("x", "EW_IMAGE0_BASE_ADDR.address");
    input("y", "EW_IMAGE1_BASE_ADDR.address");
    output("output", "EW_RESULT_BASE_ADDR.address");
  }

  // The pooling block as a window two rows high, over rows that alternate between x and y.
  void add_int8() {
    function_.mode = Mode::add_int8;
    const std::uint64_t mode = fields_["POOLING_CMD.mode"];
    if (mode == pooling_depthwise_mode) {
      fields_.fail(unsupported("a command for", "the depthwise convolution of v2-int8",
                               offset_of("POOLING_CMD")));
    }
    if (mode != pooling_add_mode) {
      fields_.reject("POOLING_CMD.mode", "2 (the add), 4 (average pooling) or 8 (max pooling)");
    }
    if (fields_["POOLING_CMD.relu"] != 0) function_.activation = Activation::leaky_relu;
    function_.const0 = fields_["POOLING_FACTORS.const0"];
    function_.const1 = fields_["POOLING_FACTORS.const1"];
    function_.quantizer = fields_["POOLING_FACTORS.quantizer"];
    const std::uint64_t height = fields_["POOLING_SIZE.last_row"] + 1;
    const std::uint64_t pitch = (fields_["POOLING_SIZE.last_column"] + 1) * int8_row_alignment;
    for (const Place place : {Place("POOLING_WINDOW.rows"), Place("POOLING_SIZE.rows_read")}) {
      fields_.expect(place, 2 * height, "2H, with H from POOLING_SIZE.last_row");
    }
    for (const Place place :
         {Place("POOLING_ROW.pitch"), Place("POOLING_ROW.end"), Place("POOLING_RESULT.pitch")}) {
      fields_.expect(place, pitch, "R, from POOLING_SIZE.last_column");
    }
    fields_.expect("POOLING_ROW_STEP.step", 2 * pitch, "2R");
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
    for (const auto& [place, value] : fixed) fields_.expect(place, value, "as in every add");
    operation_.rows = {pitch, pitch, height};
    input("x", "POOLING_IMAGES.x");
    input("y", "POOLING_IMAGES.y");
    output("output", "POOLING_RESULT.address");
  }

  Decoded result() {
    const Rows& rows = operation_.rows;
    if (function_.activation == Activation::softmax &&
        (rows.width % 2 != 0 || rows.pitch % 2 != 0)) {
      fields_.fail({.kind = Kind::bad_register,
                    .rule = "softmax pairs",
                    .message = fmt::format(
                        "softmax works on pairs, but a row has {} elements at a pitch of {}",
                        rows.width, rows.pitch),
                    .fix = "make both even"});
    }
    return fields_.result(std::move(operation_));
  }

 private:
  void read_activation() {
    const auto [activation, slope] = fields_.activation();
    function_.activation = activation;
    function_.slope = slope;
  }

  Operand operand(std::string_view name, Place address, Type type) {
    const Operand made = operand_at(fields_[address], name, type, operation_.rows);
    fields_.check_bus_width(made, address.in->name);
    return made;
  }

  void input(std::string_view name, Place address) {
    operation_.input_list.push_back(operand(name, address, info(function_.mode).input));
  }

  void output(std::string_view name, Place address) {
    operation_.output = operand(name, address, info(function_.mode).output);
  }

  FieldReader fields_;
  Operation operation_;
  Function& function_ = operation_.function;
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
          .fix = "run this step on the CPU",
          .final = true};
}

}  // namespace presil::fpga
