// The ioctls of kd that presil models, and their arguments.
#pragma once

#include <linux/ioctl.h>

#include <cstdint>

namespace presil::fpga::kd {

inline constexpr std::uint32_t invalidate_request = 0x4010'470C;
inline constexpr std::uint32_t flush_request = 0x4010'470D;
inline constexpr std::uint32_t add_request = 0x4070'4717;
inline constexpr std::uint32_t bypass_request = 0x4048'4718;
inline constexpr std::uint32_t inplace_request = 0x4003'4728;
inline constexpr std::uint32_t reset_request = 0x4001'4734;
inline constexpr std::uint32_t convolution_request = 0x4070'4715;
inline constexpr std::uint32_t pooling_request = 0x4058'4716;
inline constexpr std::uint32_t depthwise_request = 0x4068'471F;

struct Image {
  std::uint64_t data;
  std::uint64_t scale;
  std::uint32_t channels, width, height, pad_width, pad_height;
};

struct Output {
  std::uint64_t data;
  std::uint64_t scale;
};

struct Inplace {
  std::uint8_t relu, power, normalize;
};

struct Bypass {
  std::uint32_t input_type, output_type, input_layout, output_layout;
  Image image;
  Output output;
};

struct Add {
  std::uint8_t relu;
  std::uint32_t const0, const1;
  Image x, y;
  Output output;
};

struct Window {
  std::uint32_t width, height, stride_width, stride_height;
};

struct Convolution {
  std::uint8_t relu;
  std::uint64_t table, filters, filter_scale;
  std::uint32_t filter_count, groups;
  Window window;
  Image image;
  Output output;
};

struct Pooling {
  std::uint16_t mode;
  std::uint16_t reciprocal;
  Window window;
  Image image;
  Output output;
  std::uint16_t output_width, output_height;
};

struct Depthwise {
  std::uint8_t relu;
  std::uint64_t bias, filter;
  Window window;
  Image image;
  Output output;
  std::uint16_t output_width, output_height;
  std::uint16_t sub_convolutions;
};

static_assert(sizeof(Bypass) == _IOC_SIZE(bypass_request));
static_assert(sizeof(Add) == _IOC_SIZE(add_request));
static_assert(sizeof(Convolution) == _IOC_SIZE(convolution_request));
static_assert(sizeof(Pooling) == _IOC_SIZE(pooling_request));
static_assert(sizeof(Depthwise) == _IOC_SIZE(depthwise_request));

}  // namespace presil::fpga::kd
