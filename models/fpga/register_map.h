// The register map. The model reads it directly; the RTL package and the manual's table are
// generated from it. Offsets and fields are those that the Paddle-Mobile driver uses.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "models/fpga/layers/registers.h"
#include "models/fpga/register.h"

namespace presil::fpga {

inline constexpr std::uint32_t register_page_bytes = 0x1000;
inline constexpr std::uint32_t register_bytes = 8;

inline constexpr std::uint64_t bypass_interrupt = 0x2;
inline constexpr std::uint64_t conv_interrupt = 0x4;
inline constexpr std::uint64_t add_interrupt = 0x8;  // of pooling and depthwise too
// Values of POOLING_CMD.mode.
inline constexpr std::uint64_t pooling_depthwise_mode = 1;
inline constexpr std::uint64_t pooling_add_mode = 2;
inline constexpr std::uint64_t pooling_average_mode = 4;
inline constexpr std::uint64_t pooling_max_mode = 8;
inline constexpr std::uint64_t design_revision = 1;
inline constexpr std::uint64_t scale_after_restart = 0x7F80'0000;  // 0 and infinity

// Those that RTL has.
// clang-format off
inline constexpr auto rtl_registers = [] {
  using enum Access;
  using enum Block;
  using enum Boards;
  return std::to_array<Register>({
    {"INTERRUPT", 0x000, read_clears, shared, all, {{{"add", 3, 3}, {"conv", 2, 2}, {"bypass", 1, 1}}},
     "Set when an engine finishes. Pooling and depthwise set the add's bit"},
    {"HARDWARE_STATUS", 0x050, read_only, shared, all, {{{"bus_error", 32, 32}, {"revision", 15, 0}}},
     "Did the last operation meet a bus error? The revision is 1"},
    {"SCALE_PARAMETER", 0x080, write_restarts, shared, all, {{{"scale0", 63, 32}, {"scale1", 31, 0}}},
     "M/127 and 127/M in fp32, for the largest magnitude M written"},
    {"ACTIVATION", 0x090, read_write, shared, all, {{{"type", 63, 32}, {"slope", 15, 0}}},
     "0 none, 1 leaky ReLU, 2 sigmoid, 3 tanh, 4 softmax; the slope is fp16"},

    {"CONVERT_CMD", 0x400, command, bypass, all, {{{"mode", 63, 0}}},
     "0 fp16>fp16, 1 fp16>fp32, 2 fp32>fp16, 3 fp32>fp32, 4 int8>fp16"},
    {"CONVERT_SRC_ADDR", 0x408, read_write, bypass, all, {{{"address", 63, 0}}}, "Source"},
    {"CONVERT_DST_ADDR", 0x410, read_write, bypass, all, {{{"address", 63, 0}}}, "Destination"},
    {"CONVERT_LENGTH", 0x418, read_write, bypass, all, {{{"elements", 63, 0}}}, "Elements to convert"},
    {"CONVERT_WR_LENGTH", 0x420, read_write, bypass, int8, {{{"elements", 63, 0}}}, "The same again"},

    {"POOLING_CMD", 0x800, command, ew_add, int8, {{{"relu", 8, 8}, {"mode", 7, 0}}},
     "Mode 2 is the add, 4 average pooling and 8 max pooling"},
    {"POOLING_IMAGES", 0x808, read_write, ew_add, int8, {{{"y", 63, 32}, {"x", 31, 0}}},
     "Addresses of the inputs"},
    {"POOLING_RESULT", 0x810, read_write, ew_add, int8, {{{"pitch", 63, 32}, {"address", 31, 0}}},
     "R, and the output's address"},
    {"POOLING_WINDOW", 0x818, read_write, ew_add, int8,
     {{{"last_row", 55, 48}, {"height", 47, 40}, {"last_column", 39, 32}, {"stride", 31, 24},
       {"padding", 23, 16}, {"rows", 15, 0}}},
     "1, 2, 0, 2, 0 and 2H"},
    {"POOLING_SIZE", 0x820, read_write, ew_add, int8,
     {{{"rows_read", 63, 32}, {"last_column", 31, 16}, {"last_row", 15, 0}}},
     "2H, R/32 - 1 and H - 1"},
    {"POOLING_CHANNELS", 0x828, read_write, ew_add, int8, {{{"channels", 63, 0}}}, "32"},
    {"POOLING_ROW", 0x830, read_write, ew_add, int8, {{{"end", 63, 32}, {"pitch", 31, 0}}}, "R twice"},
    {"POOLING_ROW_STEP", 0x838, read_write, ew_add, int8, {{{"step", 63, 32}, {"padding", 31, 0}}},
     "2R and 0"},
    {"POOLING_FACTORS", 0x840, read_write, ew_add, int8,
     {{{"const1", 47, 40}, {"const0", 39, 32}, {"quantizer", 31, 0}}},
     "Two int8 constants, and q in fp32"},
    {"POOLING_COLUMN_STEP", 0x848, read_write, ew_add, int8, {{{"step", 63, 32}, {"padding", 31, 0}}},
     "32 and 0"},
    {"POOLING_FILTER", 0x858, read_write, ew_add, int8, {{{"value", 63, 0}}}, "0"},

    {"EW_CMD", 0xF00, command, ew_add, fp16, {{{"mode", 63, 0}}}, "0"},
    {"EW_IMAGE0_BASE_ADDR", 0xF08, read_write, ew_add, fp16, {{{"address", 63, 0}}}, "x"},
    {"EW_IMAGE1_BASE_ADDR", 0xF10, read_write, ew_add, fp16, {{{"address", 63, 0}}}, "y"},
    {"EW_RESULT_BASE_ADDR", 0xF18, read_write, ew_add, fp16, {{{"address", 63, 0}}}, "Output"},
    {"EW_DATA_LEN", 0xF20, read_write, ew_add, fp16, {{{"elements", 63, 0}}}, "C x H x W"},
    {"EW_COEFFICIENT", 0xF28, read_write, ew_add, fp16, {{{"const0", 47, 32}, {"const1", 15, 0}}},
     "fp16 factors of x and y"},
    {"EW_IMAGE_PIXEL", 0xF30, read_write, ew_add, fp16,
     {{{"channels", 63, 32}, {"width", 31, 16}, {"height", 15, 0}}}, "C, W and H"},
    {"EW_IMAGE_AMOUNT_PER_ROW", 0xF38, read_write, ew_add, fp16, {{{"pitch", 63, 0}}},
     "R, the elements from one row to the next"},
  });
}();
// clang-format on

inline constexpr auto registers = [] {
  std::array<Register, rtl_registers.size() + layer_registers.size()> all{};
  std::ranges::copy(layer_registers, std::ranges::copy(rtl_registers, all.begin()).out);
  return all;
}();

// Parts of the device that the driver names and presil does not model, where the board has no
// register above. Their parameters may be written; a write to `command`, or any read, ends the run.
struct Unmodelled {
  std::uint32_t first;
  std::uint32_t last;
  std::uint32_t command;
  std::string_view name;
};

inline constexpr auto unmodelled = std::to_array<Unmodelled>({
    {0x008, 0x008, 0x008, "the version register"},
    {0x010, 0x010, 0x010, "the temperature register"},
    {0x018, 0x018, 0x018, "the reset register"},
    {0x048, 0x048, 0x048, "the test register"},
    {0x070, 0x070, 0x070, "the timer register"},
    {0x200, 0x220, 0x200, "the flash and serial number block"},
    {0x600, 0x638, 0x600, "the resize engine"},
    {0x800, 0x898, 0x800, "a spare register of the pooling engine"},
    {0xC00, 0xD30, 0xC00, "a spare register of the convolution engine"},
    {0xE00, 0xE20, 0xE00, "the depthwise convolution of v2-int8"},
    {0xF00, 0xF38, 0xF00, "the fp16 add of v2-int8"},
});

// The register that holds the byte at `offset` on that board, or null.
const Register* find_register(Interface interface, std::uint32_t offset);
const Unmodelled* find_unmodelled(std::uint32_t offset);

// An access in the register map's words: "CONVERT_CMD (0x400) = 0x2 {mode=fp32>fp16}".
std::string describe_register(Interface interface, std::uint32_t offset, std::uint64_t value);

// "NAME" or "NAME.field". A name that the map lacks fails to compile.
struct Place {
  const Register* in = nullptr;
  Field field{"", 63, 0};

  consteval Place(const char* text) {  // NOLINT(google-explicit-constructor)
    const std::string_view path = text;
    const std::size_t dot = path.find('.');
    for (const Register& candidate : registers) {
      if (candidate.name != path.substr(0, dot)) continue;
      in = &candidate;
      if (dot == std::string_view::npos) return;
      for (const Field& part : candidate.fields) {
        field = part;
        if (part.name == path.substr(dot + 1)) return;
      }
    }
    throw std::invalid_argument("no such register or field");
  }
};

constexpr std::uint32_t offset_of(Place place) { return place.in->offset; }

// The value in its field's position, cut to the field's width.
constexpr std::uint64_t pack(Place place, std::uint64_t value) {
  return place.field.of(value << place.field.low) << place.field.low;
}

// What HARDWARE_STATUS reads after an operation.
constexpr std::uint64_t hardware_status(bool bus_error) {
  return design_revision | pack("HARDWARE_STATUS.bus_error", bus_error ? 1 : 0);
}

// What the registers hold.
class RegisterValues {
 public:
  std::uint64_t& at(std::uint32_t offset) { return values_[offset / register_bytes]; }
  [[nodiscard]] std::uint64_t operator[](Place place) const {
    return place.field.of(values_[place.in->offset / register_bytes]);
  }

 private:
  std::array<std::uint64_t, register_page_bytes / register_bytes> values_{};
};

}  // namespace presil::fpga
