#include "testbench/bench/fpga/work.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <array>
#include <cstring>
#include <random>

#include "testbench/bench/support/race.h"

namespace presil::bench {
namespace {

using namespace paddle_mobile;
using enum kTypeId_t;

struct Types {
  const char* name;
  kTypeId_t in;
  kTypeId_t out;
};
constexpr auto types = std::to_array<Types>({{"fp16>fp16", fp16, fp16},
                                             {"fp16>fp32", fp16, fp32},
                                             {"fp32>fp16", fp32, fp16},
                                             {"fp32>fp32", fp32, fp32},
                                             {"int8>fp16", int8, fp16},
                                             {"fp16 add", fp16, fp16},
                                             {"int8 add", int8, int8}});

const Types& types_of(Loop loop) { return types[static_cast<size_t>(loop)]; }

fpga::DataType data_type(kTypeId_t type) {
  return type == fp32   ? fpga::DATA_TYPE_FP32
         : type == fp16 ? fpga::DATA_TYPE_FP16
                        : fpga::DATA_TYPE_INT8;
}

}  // namespace

void fill(void* data, kTypeId_t type, size_t count) {
  static std::minstd_rand random(1);
  constexpr size_t period = 100'003;
  for (size_t i = 0; i < std::min(count, period); ++i) {
    const float value = static_cast<float>(random() % 65536) / 4096 - 8;
    if (type == fp32) static_cast<float*>(data)[i] = value;
    if (type == fp16) static_cast<half*>(data)[i] = fpga::fp32_2_fp16(value);
    if (type == int8) static_cast<int8_t*>(data)[i] = static_cast<int8_t>(value * 15);
  }
  const size_t size = SizeOfType(type);
  for (size_t done = period; done < count; done += period) {
    std::memcpy(static_cast<char*>(data) + done * size, data,
                std::min(period, count - done) * size);
  }
}

std::string Shape::name() const {
  if (height * width > 1) return fmt::format("{}x{}x{}", channels, height, width);
  return channels % (1 << 20) == 0 ? fmt::format("{} M", channels >> 20) : std::to_string(channels);
}

size_t Shape::padded() const { return height * fpga::row_pitch(size_t{channels} * width); }

HostArray host_array(size_t bytes) {
  constexpr size_t huge = 2 << 20;
  bytes = (bytes + 256 + huge - 1) / huge * huge;
  void* data = std::aligned_alloc(huge, bytes);
  madvise(data, bytes, MADV_HUGEPAGE);
  return {std::memset(data, 1, bytes), std::free};
}

Work::Work(Loop loop, Shape shape, Curve curve) : loop_(loop), shape_(shape), curve_(curve) {
  const size_t count = shape.padded();
  for (framework::Tensor* tensor : {&x_, &y_, &out_}) {
    const bool used = tensor != &y_ || loop >= Loop::add_fp16;
    const kTypeId_t type = tensor == &out_ ? types_of(loop).out : types_of(loop).in;
    void* data = tensor->Resize({used ? static_cast<int64_t>(count) : 1}).mutable_data(type);
    fill(data, type, tensor->numel());
    fpga::fpga_flush(data, tensor->capacity());
    std::memcpy(host_.emplace_back(host_array(tensor->capacity())).get(), data, tensor->capacity());
    tensor->scale[0] = tensor == &out_ ? 2 : 1;
  }
}

std::string Work::name() const {
  constexpr std::array activations{"", ", leaky ReLU", ", sigmoid", ", tanh", ", softmax"};
  return fmt::format("{}{}, {}", types_of(loop_).name, activations[size_t(curve_)], shape_.name());
}

void Work::call() {
  const auto image = [&](framework::Tensor& tensor) {
    return fpga::ImageInputArgs{tensor.data(tensor.type()), tensor.scale, shape_.channels,
                                shape_.width, shape_.height};
  };
  const fpga::ImageOutputArgs output{
      out_.data(out_.type()), out_.scale, 0, {fpga::ActivationType(curve_), 0x2E66}};
  if (loop_ < Loop::add_fp16) {
    fpga::PerformBypass({data_type(x_.type()), data_type(out_.type()), fpga::LAYOUT_HWC,
                         fpga::LAYOUT_HWC, image(x_), output});
    return;
  }
  const bool integers = loop_ == Loop::add_int8;
  fpga::ComputeFpgaEWAdd({.const0 = integers ? 1U : 0x3C00U,
                          .const1 = integers ? 1U : 0x3800U,
                          .image0 = image(x_),
                          .image1 = image(y_),
                          .output = output});
}

void Work::invalidate_output() { fpga::fpga_invalidate(out_.data(out_.type()), out_.capacity()); }

void Work::bare(bool streaming) {
  bare_loop(loop_, curve_, host_[0].get(), host_[1].get(), host_[2].get(), shape_.padded(),
            streaming);
}

Times Work::race(const std::function<void()>& presil) {
  const auto times = bench::race({presil, [this] { bare(false); }, [this] { bare(true); }}, 0.1);
  return {times[0], std::min(times[1], times[2])};
}

Times Work::race_call() {
  return race([this] { call(); });
}

Times Work::race_round_trip() {
  const HostArray numbers = host_array(x_.capacity());
  const HostArray answer = host_array(out_.capacity());
  std::memcpy(numbers.get(), host_[0].get(), x_.capacity());
  const auto presil = [&] {
    for (framework::Tensor* input : {&x_, &y_}) {
      void* data = std::memcpy(input->data(input->type()), numbers.get(), input->capacity());
      fpga::fpga_flush(data, input->capacity());
    }
    call();
    invalidate_output();
    std::memcpy(answer.get(), out_.data(out_.type()), out_.capacity());
  };
  const auto plain = [&] {
    std::memcpy(host_[0].get(), numbers.get(), x_.capacity());
    std::memcpy(host_[1].get(), numbers.get(), y_.capacity());
    bare(false);
    std::memcpy(answer.get(), host_[2].get(), out_.capacity());
  };
  const auto times = bench::race({presil, plain}, 0.1);
  return {times[0], times[1]};
}

}  // namespace presil::bench
