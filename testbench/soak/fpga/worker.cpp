#include "testbench/soak/fpga/worker.h"

#include <algorithm>
#include <stdexcept>

#include "operators/kernel/feed_kernel.h"

namespace soak {
namespace {

using namespace paddle_mobile;
using enum kTypeId_t;
using framework::DDim;
using framework::Tensor;

#ifdef PADDLE_MOBILE_FPGA_INT8
constexpr bool integers = true;
#else
constexpr bool integers = false;
#endif
#ifdef PADDLE_MOBILE_FPGA_KD
constexpr bool kd = true;
#else
constexpr bool kd = false;
#endif

size_t row_of(const DDim& shape) { return shape[1] * shape[3]; }
size_t padded(const DDim& shape) { return shape[2] * fpga::row_pitch(row_of(shape)); }

void fill(void* data, kTypeId_t type, size_t count, int value) {
  if (type == fp32) std::fill_n(static_cast<float*>(data), count, value);
  if (type == fp16) std::fill_n(static_cast<half*>(data), count, fpga::fp32_2_fp16(float(value)));
  if (type == int8) std::fill_n(static_cast<int8_t*>(data), count, value);
}

float element(const Tensor& tensor, size_t index) {
  if (tensor.type() == fp32) return tensor.data<float>()[index];
  if (tensor.type() == fp16) return fpga::fp16_2_fp32(tensor.data<half>()[index]);
  return tensor.data<int8_t>()[index];
}

fpga::DataType data_type(kTypeId_t type) {
  return type == fp32   ? fpga::DATA_TYPE_FP32
         : type == fp16 ? fpga::DATA_TYPE_FP16
                        : fpga::DATA_TYPE_INT8;
}

fpga::ImageInputArgs image_of(Tensor& tensor) {
  const DDim& shape = tensor.dims();
  return {tensor.data(tensor.type()), tensor.scale, uint32_t(shape[1]), uint32_t(shape[3]),
          uint32_t(shape[2])};
}

}  // namespace

// Most are small. One in a thousand has up to a million elements.
DDim Worker::draw_shape() {
  const auto up_to = [&](unsigned bits) {
    return 1 + int64_t(random_() % (1U << random_() % (bits + 1)));
  };
  if (random_() % 1000 == 0) return {1, up_to(6), 256, 64};
  return {1, up_to(5), up_to(6), up_to(3)};
}

Tensor Worker::input(const DDim& shape, Type type, int value) {
  Tensor tensor;
  tensor.Resize(shape).scale[0] = 1;
  (type == fp32   ? fpga::format_fp32_ofm
   : type == fp16 ? fpga::format_fp16_ofm
                  : fpga::format_int8_ofm)(&tensor);
  fill(tensor.data(type), type, padded(shape), value);
  fpga::fpga_flush(tensor.data(type), tensor.capacity());
  return tensor;
}

// Half of the time it is an earlier result's buffer, as it was left.
Tensor Worker::output(const DDim& shape, Type type) {
  Tensor& tensor = kept_[random_() % kept_.size()];
  if (random_() % 2 == 0 || tensor.capacity() < padded(shape) * SizeOfType(type)) {
    tensor = input(shape, type, 0);
  }
  tensor.Resize(shape).set_type(type);
  tensor.scale[0] = 1;
  return tensor;
}

fpga::ActivationType Worker::draw_activation(const Tensor& x, bool adds) {
  const unsigned choices = kd && !adds                 ? 1
                           : kd || x.type() == int8    ? 2
                           : row_of(x.dims()) % 2 != 0 ? 4
                                                       : 5;
  return fpga::ActivationType(random_() % choices);
}

// Some results are never read, and some only in their first row.
void Worker::finish(const Tensor& result, int value, bool is_known) {
  const unsigned choice = random_() % 3;
  if (choice == 0) return;
  const DDim& shape = result.dims();
  const size_t rows = choice == 1 ? 1 : shape[2];
  const size_t end = (rows - 1) * fpga::row_pitch(row_of(shape)) + row_of(shape);
  fpga::fpga_invalidate(result.data(result.type()), end * SizeOfType(result.type()));
  if (is_known &&
      (element(result, 0) != float(value) || element(result, end - 1) != float(value))) {
    throw std::runtime_error("a result is wrong");
  }
}

void Worker::bypass() {
  const DDim shape = draw_shape();
  const Type from = std::array{fp32, fp16, int8}[random_() % (kd ? 2 : 3)];
  const Type to = from == int8 || random_() % 2 == 0 ? fp16 : fp32;
  const int value = int(random_() % 60);
  Tensor x = input(shape, from, value);
  Tensor out = output(shape, to);
  const fpga::ActivationType activation = draw_activation(x, false);
  fpga::PerformBypass({data_type(from),
                       data_type(to),
                       fpga::LAYOUT_HWC,
                       fpga::LAYOUT_HWC,
                       image_of(x),
                       {out.data(to), out.scale, 0, {activation, 0}}});
  finish(out, value, activation <= fpga::LEAKYRELU);
}

void Worker::add() {
  const DDim shape = draw_shape();
  const Type type = integers ? int8 : fp16;
  const int value = int(random_() % 60);
  Tensor x = input(shape, type, value);
  Tensor y = input(shape, type, 7);
  Tensor out = random_() % 8 == 0 ? x : output(shape, type);
  const fpga::ActivationType activation = draw_activation(x, true);
  const uint32_t one = integers ? 1 : 0x3C00;
  fpga::ComputeFpgaEWAdd({.const0 = one,
                          .const1 = one,
                          .image0 = image_of(x),
                          .image1 = image_of(y),
                          .output = {out.data(type), out.scale, 0, {activation, 0}}});
  finish(out, value + 7, activation <= fpga::LEAKYRELU);
}

void Worker::feed() {
  std::vector<Tensor> inputs(1);
  Tensor out;
  out.Resize(draw_shape());
  operators::FeedParam<FPGA> param(&inputs, &out);
  operators::FeedKernel<FPGA, float> kernel;
  kernel.Init(&param);
  fill(inputs[0].mutable_data(fp32), fp32, out.numel(), 5);
  kernel.Compute(param);
  finish(out, 5, true);
}

// v2-int8's feed uses no engine.
void Worker::operate() {
  const unsigned choice = random_() % (integers ? 4 : 5);
  choice < 2 ? add() : choice < 4 ? bypass() : feed();
}

}  // namespace soak
