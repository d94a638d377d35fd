#include "layout.h"

#include <algorithm>
#include <cstring>

#define XXH_INLINE_ALL  // so that programs need no further library
#include <xxhash.h>

#include "board.h"
#include "fpga/KD/llapi/zynqmp_api.h"

namespace paddle_mobile::fpga {
namespace {

Buffer padded_copy(const void* dense, const Layout& layout, size_t size) {
  Buffer copy(fpga_malloc(layout.padded() * size), fpga_free);
  const size_t row = layout.row * size;
  const size_t pitch = row_pitch(layout.row) * size;
  for (size_t i = 0; i < layout.images * layout.height; ++i) {
    char* to = static_cast<char*>(copy.get()) + i * pitch;
    std::memcpy(to, static_cast<const char*>(dense) + i * row, row);
    std::memset(to + row, 0, pitch - row);
  }
  return copy;
}

size_t digest_of(const void* buffer, size_t bytes) { return XXH3_64bits(buffer, bytes) | 1; }

// Returns a new buffer if `source` will not do as it is. Feeding the same input twice must not pad
// it twice, and only its content shows whether the caller has refilled it.
Buffer padded_if_needed(const void* source, const Layout& layout, size_t size) {
  const Place place = find_place(source);
  if (place.address != nullptr) {
    require_place(source, layout.dense() * size, "format_image's input");
    const size_t bytes = layout.padded() * size;
    if (layout.dense() == layout.padded() ||
        (place.digest != 0 && place.layout == layout && place.bytes >= bytes &&
         place.digest == digest_of(source, bytes))) {
      return {nullptr, fpga_free};
    }
  }
  return padded_copy(source, layout, size);
}

void publish(void* image, const Layout& layout, size_t size) {
  const size_t bytes = layout.padded() * size;
  describe_buffer(image, layout, layout.dense() == layout.padded() ? 0 : digest_of(image, bytes));
  fpga_flush(image, bytes);
}

}  // namespace

Layout layout_of(const framework::Tensor& tensor) {
  const framework::DDim& dims = tensor.dims();
  const auto dim = [&](size_t i) { return static_cast<size_t>(dims[i]); };
  if (dims.size() != 2 && dims.size() != 4) {
    fail("the FPGA takes tensors of 2 or 4 dimensions, not ", dims.size());
  }
  const size_t images = std::max<size_t>(dim(0), 1);
  return dims.size() == 2 ? Layout{images, 1, dim(1)} : Layout{images, dim(2), dim(1) * dim(3)};
}

ImageInputArgs image_of(const framework::Tensor& tensor, kTypeId_t type) {
  const framework::DDim& dims = tensor.dims();
  const auto dim = [&](size_t i) { return i < dims.size() ? static_cast<uint32_t>(dims[i]) : 1; };
  return {tensor.data(type), const_cast<float*>(tensor.scale), dim(1), dim(3), dim(2)};
}

void forget_padding(void* buffer) {
  if (find_place(buffer).digest != 0) describe_buffer(buffer, {}, 0);
}

void format_image(framework::Tensor* image) {
  if (board == Board::v2_int8 && image->type() != kTypeId_t::int8) {
    fail("format_image: v2-int8 takes int8 images only");
  }
  const Layout layout = layout_of(*image);
  const size_t size = SizeOfType(image->type());
  void* own = image->data(image->type());
  void* source = image->external_data != nullptr ? image->external_data : own;
  Buffer padded = padded_if_needed(source, layout, size);
  void* result = padded ? padded.get() : source;
  // Only v2-int8 takes external data over; elsewhere it stays the caller's.
  const bool adopts = board == Board::v2_int8 && source != own;
  if (padded && adopts) fpga_free(source);
  if (padded && source == own) image->reset_data_ptr(padded.release());
  publish(result, layout, size);
  if (padded || (adopts && find_place(result).offset == 0)) {
    image->reset_data_ptr(padded ? padded.release() : result);
    image->external_data = nullptr;
  }
}

void format_output(framework::Tensor* tensor, kTypeId_t type) {
  const Layout layout = layout_of(*tensor);
  const size_t bytes = layout.padded() * SizeOfType(type);
  void* buffer = fpga_malloc(bytes);
  tensor->reset_data_ptr(buffer);
  tensor->set_type(type);
  tensor->fpga_data_num = layout.padded();
  describe_buffer(buffer, layout, 0);
  if (board != Board::v2 || type != kTypeId_t::fp16) fpga_flush(buffer, bytes);
}

void format_fp16_ofm(framework::Tensor* ofm) { format_output(ofm, kTypeId_t::fp16); }
void format_fp32_ofm(framework::Tensor* ofm) { format_output(ofm, kTypeId_t::fp32); }
void format_int8_ofm(framework::Tensor* ofm) { format_output(ofm, kTypeId_t::int8); }

void format_ofm(framework::Tensor* ofm) {
  const bool stays_fp32 = ofm->type() == kTypeId_t::fp32 && board != Board::v2;
  format_output(ofm, stays_fp32 ? kTypeId_t::fp32 : calibrated ? kTypeId_t::int8 : kTypeId_t::fp16);
}

}  // namespace paddle_mobile::fpga

void paddle_mobile::zynqmp::image::format_image(float** data, int channels, int height, int width) {
  if (std::min({channels, height, width}) < 0) fpga::fail("format_image: a dimension is negative");
  const fpga::Layout layout{1, static_cast<size_t>(height), static_cast<size_t>(channels) * width};
  if (fpga::Buffer padded = fpga::padded_if_needed(*data, layout, sizeof(float))) {
    fpga_free(*data);
    *data = static_cast<float*>(padded.release());
  }
  fpga::publish(*data, layout, sizeof(float));
}
