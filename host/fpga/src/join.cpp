#include "join.h"

#include <algorithm>

#include "board.h"
#include "operands.h"

namespace paddle_mobile::fpga {
namespace {

constexpr size_t element_size = SizeOfType(map_type);

size_t pitch_bytes(const ConcatArgs& args, uint32_t channels) {
  const Layout image =
      one_image({.channels = channels, .width = args.width, .height = args.height});
  return row_pitch(image.row) * element_size;
}

void join_scales(const ConcatArgs& args) {
  float largest = 0;
  for (uint32_t part = 0; part < args.image_num; ++part) {
    if (args.scales_in == nullptr || args.scales_in[part] == nullptr) {
      fail("concat_arg lacks the scale of a part");
    }
    largest = std::max(largest, args.scales_in[part][0]);
  }
  args.scale_out[0] = largest;
  args.scale_out[1] = 1 / largest;
}

}  // namespace

void join(const ConcatArgs& args) {
  if (args.image_num == 0 || args.images_in == nullptr || args.channel_num == nullptr) {
    fail("a split convolution needs its concat_arg");
  }
  uint32_t channels = 0;
  for (uint32_t part = 0; part < args.image_num; ++part) {
    fpga_invalidate(args.images_in[part], args.height * pitch_bytes(args, args.channel_num[part]));
    channels += args.channel_num[part];
  }
  const size_t pitch = pitch_bytes(args, channels);
  require_place(args.image_out, args.height * pitch, "the joined output, with padded rows");
  // The parts of an int8 layer all have the output's calibrated scale already.
  if (map_type == kTypeId_t::fp16 && args.scale_out != nullptr) join_scales(args);

  for (size_t y = 0; y < args.height; ++y) {
    char* to = static_cast<char*>(args.image_out) + y * pitch;
    char* const row_end = to + pitch;
    for (size_t x = 0; x < args.width; ++x) {
      for (uint32_t part = 0; part < args.image_num; ++part) {
        const size_t pixel = args.channel_num[part] * element_size;
        const char* row = reinterpret_cast<const char*>(args.images_in[part]) +
                          y * pitch_bytes(args, args.channel_num[part]);
        to = std::copy_n(row + x * pixel, pixel, to);
      }
    }
    // v2-int8 is not told an image's width, so its next layer reads the row's padding.
    std::fill(to, row_end, 0);
  }
  fpga_flush(args.image_out, args.height * pitch);
}

}  // namespace paddle_mobile::fpga
