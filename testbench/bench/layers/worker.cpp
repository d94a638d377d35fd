// layers_bench_BOARD PART TARGET [NAME]: the rows of one table, under presil. PART is "convolution"
// or "windows". NAME picks the cases that contain it.
#include <algorithm>
#include <memory>
#include <random>

#include "fpga/common/pe.h"
#include "testbench/bench/layers/baselines.h"
#include "testbench/bench/support/race.h"

namespace presil::bench {
namespace {

using namespace paddle_mobile;
using framework::Tensor;

#ifdef PADDLE_MOBILE_FPGA_INT8
constexpr bool is_int8 = true;
#define PRESIL_RELU true
#else
constexpr bool is_int8 = false;
#define PRESIL_RELU fpga::LEAKYRELU, 0
#endif

float random_value() {
  static std::minstd_rand random(1);
  return static_cast<float>(random() % 2048) / 1024 - 1;
}

float* random_floats(void* memory, std::int64_t count) {
  std::generate_n(static_cast<float*>(memory), count, random_value);
  return static_cast<float*>(memory);
}

// The CPU has written and flushed its image, which the checks then compare at each call.
class DeviceLayer {
 public:
  explicit DeviceLayer(const LayerShape& shape) : shape_(shape) {
    make_image(image_, shape.channels, shape.size);
    make_image(output_, shape.filters, shape.output_size());
    if (shape.kind == Kind::convolution) prepare_convolution();
    if (shape.kind == Kind::depthwise) prepare_depthwise();
    const auto window = static_cast<std::uint32_t>(shape.window);
    const auto stride = static_cast<std::uint32_t>(shape.stride);
    const auto size = static_cast<std::uint32_t>(shape.size);
    const auto padding = static_cast<std::uint32_t>(shape.padding);
    pooling_ = {static_cast<std::int16_t>(shape.kind == Kind::average_pooling ? 1 : 0),
                fpga::fp32_2_fp16(1 / static_cast<float>(window * window)),
                {window, window, stride, stride},
                {image_.data(image_.type()), image_.scale,
                 static_cast<std::uint32_t>(shape.channels), size, size, padding, padding},
                {output_.data(output_.type()), output_.scale}};
  }

  // The parts of a split layer are not joined, since that is the CPU's work.
  void run() const {
    if (shape_.kind == Kind::convolution) {
      for (std::uint32_t i = 0; i < convolution_.split_num; ++i) {
        fpga::ComputeBasicConv(convolution_.conv_arg[i]);
      }
    } else if (shape_.kind == Kind::depthwise) {
      fpga::ComputeDWConv(depthwise_);
    } else {
      fpga::ComputeFpgaPool(pooling_);
    }
  }

 private:
  static void make_image(Tensor& tensor, std::int64_t channels, std::int64_t size) {
    tensor.Resize({1, channels, size, size});
    (is_int8 ? fpga::format_int8_ofm : fpga::format_fp16_ofm)(&tensor);
    void* const data = tensor.data(tensor.type());
    for (std::size_t i = 0; i < tensor.fpga_data_num; ++i) {
      if (is_int8)
        static_cast<std::int8_t*>(data)[i] = static_cast<std::int8_t>(127 * random_value());
      if (!is_int8) static_cast<half*>(data)[i] = fpga::fp32_2_fp16(random_value());
    }
    fpga::fpga_flush(data, tensor.fpga_data_num * SizeOfType(tensor.type()));
    tensor.scale[0] = 1.0F / 127;
    tensor.scale[1] = 127;
  }

  void make_filter(std::int64_t channels) {
    filter_.Resize({shape_.filters, channels, shape_.window, shape_.window});
    random_floats(filter_.mutable_data<float>(), filter_.numel());
  }

  static float* device_floats(std::int64_t count) {
    return random_floats(fpga::fpga_malloc(count * sizeof(float)), count);
  }

  void prepare_convolution() {
    make_filter(shape_.channels / shape_.groups);
    float* table = device_floats(2 * shape_.filters);
    const auto groups = static_cast<int>(shape_.groups);
    fpga::format_conv_data(&filter_, &output_, &table, groups);
    fpga::fill_split_arg(&convolution_, &image_, &output_, &filter_, PRESIL_RELU, groups, stride(),
                         stride(), padding(), padding(), table);
  }

  void prepare_depthwise() {
    make_filter(1);
    std::vector<float> scales(shape_.channels, 1);
    float* biases = device_floats(shape_.channels);
    fpga::format_dwconv_data(&filter_, &output_, scales.data(), &biases);
    fpga::fill_dwconv_arg(&depthwise_, &image_, &output_, &filter_, PRESIL_RELU, stride(), stride(),
                          padding(), padding(), biases);
  }

  [[nodiscard]] int stride() const { return static_cast<int>(shape_.stride); }
  [[nodiscard]] int padding() const { return static_cast<int>(shape_.padding); }

  LayerShape shape_;
  Tensor image_, output_, filter_;
  fpga::SplitConvArgs convolution_{};
  fpga::DWconvArgs depthwise_{};
  fpga::PoolingArgs pooling_{};
};

// Prepares each layer, and returns the work of them all.
template <typename Prepare>
std::function<void()> in_turn(const Case& it, Prepare prepare) {
  std::vector<std::function<void()>> steps(it.layers.size());
  std::ranges::transform(it.layers, steps.begin(), prepare);
  return [steps] {
    for (const auto& step : steps) step();
  };
}

void measure(const Case& it, double target) {
  const LayerShape& first = it.layers.front();
  if (is_int8 && (first.kind == Kind::depthwise || first.groups != 1)) return;
  std::vector contestants{
      in_turn(it,
              [](const LayerShape& shape) {
                return [layer = std::make_shared<DeviceLayer>(shape)] { layer->run(); };
              }),
      in_turn(it, [](const LayerShape& shape) { return onednn_layer(shape, is_int8); })};
  if (!is_int8 && first.kind != Kind::convolution) contestants.push_back(in_turn(it, bare_windows));
  const std::vector<double> times = race(contestants, it.layers.size() == 1 ? 0.2 : 1);
  row(it.name, times[0], *std::min_element(times.begin() + 1, times.end()), target);
}

}  // namespace
}  // namespace presil::bench

int main(int argc, char** argv) {
  using namespace presil::bench;
  paddle_mobile::fpga::open_device();
  const std::string part = argv[1];
  for (const Case& it : part == "convolution" ? convolution_cases() : window_cases()) {
    if (argc < 4 || it.name.find(argv[3]) != std::string::npos) measure(it, std::stod(argv[2]));
  }
}
