// Takes the host runtime through the steps of one recorded scenario, against the fake device.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "fpga/KD/llapi/zynqmp_api.h"
#include "memory/t_malloc.h"
#include "operators/kernel/elementwise_add_kernel.h"
#include "operators/kernel/elementwise_add_relu_kernel.h"
#include "operators/kernel/feed_kernel.h"
#include "testbench/host/fpga/fake_device.h"
#include "testbench/host/fpga/scenario.h"

namespace {

using namespace paddle_mobile;
using fake::print;
using framework::LoDTensor;

constexpr bool kd = std::string_view(BOARD) == "kd";
constexpr bool int8_board = std::string_view(BOARD) == "v2-int8";
constexpr long alignment = kd || std::string_view(BOARD) == "v1" ? 16 : 32;

void call(const std::string& name) { print("call " + name); }

kTypeId_t type_of(const std::string& name) {
  return name == "fp32" ? kTypeId_t::fp32 : name == "fp16" ? kTypeId_t::fp16 : kTypeId_t::int8;
}

fpga::DataType data_type_of(const std::string& name) {
  return name == "fp32"   ? fpga::DATA_TYPE_FP32
         : name == "fp16" ? fpga::DATA_TYPE_FP16
                          : fpga::DATA_TYPE_INT8;
}

void* filled(void* data, kTypeId_t type, long count, long step) {
  for (long i = 0; i < count; ++i) {
    const long value = (i * step + 1) % 255 - 127;
    if (type == kTypeId_t::fp32) {
      static_cast<float*>(data)[i] = static_cast<float>(value);
    } else {
      static_cast<int8_t*>(data)[i] = static_cast<int8_t>(value);
    }
  }
  return data;
}

void show(const char* name, const LoDTensor& tensor) {
  constexpr std::array types{"none", "int8", "fp16", "fp32"};
  print(fmt::format("tensor {} addr={} type={}{}", name, fake::where(tensor.data(tensor.type())),
                    types[static_cast<int>(tensor.type())],
                    name[0] == 'o' ? fmt::format(" fpga_data_num={}", tensor.fpga_data_num) : ""));
}

void show_data(const void* data, size_t bytes) {
  if (bytes > 512) return;
  print(fmt::format("data {} {:02x}", fake::where(data),
                    fmt::join(std::span(static_cast<const uint8_t*>(data), bytes), "")));
}

void show_scale(const float* scale) {
  print(fmt::format("scale {:#010x} {:#010x}", std::bit_cast<uint32_t>(scale[0]),
                    std::bit_cast<uint32_t>(scale[1])));
}

struct Player {
  Scenario s;
  std::array<float, 2> sx{static_cast<float>(s.number("sx"))};
  std::array<float, 2> sy{static_cast<float>(s.number("sy"))};
  std::array<float, 2> so{static_cast<float>(s.number("so"))};
  std::vector<LoDTensor> inputs{2};
  LoDTensor out;
  const kTypeId_t type = type_of(s.text("type"));
  const long padded = s.padded(alignment);

  fpga::ImageInputArgs image(void* address, float* scale) const {
    const auto dim = [&](size_t i) { return static_cast<uint32_t>(s.dim(i)); };
    return {address, scale, dim(1), dim(3), dim(2)};
  }

  fpga::ImageOutputArgs output(void* address) {
    return {address,
            so.data(),
            0,
            {static_cast<fpga::ActivationType>(s.number("act")),
             static_cast<int16_t>(s.number("slope"))}};
  }

  static void open_close() {
    call("open_device");
    print(fpga::open_device() >= 0 ? "return nonnegative" : "return negative");
    if constexpr (kd) {
      call("open_device again");
      zynqmp::open_device();
      call("reset_device");
      zynqmp::reset_device();
    } else {
      call("FPGAVersion");
      print(fmt::format("return {:#x}", fpga::FPGAVersion()));
    }
    call("fpga_malloc");
    fpga::fpga_malloc(64);
    call("close_device");
    const int result = fpga::close_device();
    print(kd ? "call open_device after close" : fmt::format("return {}", result));
    if (kd) zynqmp::open_device();
  }

  void alloc() const {
    call("Alloc");
    auto* buffer = static_cast<char*>(memory::Alloc(s.number("size")));
    call("fpga_flush");
    fpga::fpga_flush(buffer, s.number("size"));
    call("fpga_invalidate");
    fpga::fpga_invalidate(buffer, s.number("size"));
    if (s.number("inner") != 0) {
      call("fpga_flush inner");
      fpga::fpga_flush(buffer + s.number("inner"), 16);
    }
    for (const char* name : {"Free", "Free again"}) {
      call(name);
      memory::Free(buffer);
    }
  }

  void ofm() {
    call("init");
    out.Resize(s.dims).init(type);
    call(s.text("fn"));
    (s.text("fn") == "format_ofm" ? fpga::format_ofm : fpga::format_fp16_ofm)(&out);
    show("out", out);
  }

  void convert(const fpga::BypassArgs& args) {
    call(kd ? "perform_bypass" : "PerformBypass");
    if constexpr (kd) {
      print(fmt::format("return {}", zynqmp::perform_bypass(
                                         {static_cast<zynqmp::DDataType>(args.input_data_type),
                                          static_cast<zynqmp::DDataType>(args.output_data_type),
                                          static_cast<zynqmp::DLayoutType>(args.input_layout_type),
                                          zynqmp::LAYOUT_HWC,
                                          args.image,
                                          {args.output.address, so.data()}})));
    } else {
      print(fmt::format("return {}", fpga::PerformBypass(args)));
    }
  }

  void feed() {
    call("setup");
    LoDTensor& in = inputs[0].Resize(s.dims);
    auto* data = static_cast<float*>(
        filled(kd ? fpga::fpga_malloc(s.dense() * 4) : in.mutable_data(type), type, s.dense(), 1));
    void* result = fpga::fpga_malloc(2 * padded);
    call("format_image");
    if (kd) {
      const auto dim = [&](size_t i) { return static_cast<int>(s.dim(i)); };
      zynqmp::image::format_image(&data, dim(1), dim(2), dim(3));
    } else {
      fpga::format_image(&in);
      data = static_cast<float*>(in.data(type));
      show("in", in);
    }
    show_data(data, padded * SizeOfType(type));
    convert({data_type_of(s.text("type")), fpga::DATA_TYPE_FP16, fpga::LAYOUT_CHW, fpga::LAYOUT_HWC,
             image(data, sx.data()), output(result)});
    show_scale(so.data());
  }

  void bypass() {
    call("setup");
    const long count = kd ? s.dense() : (s.dense() + 15) / 16 * 16;
    auto* source = static_cast<char*>(fpga::fpga_malloc(count * s.bytes_of("in")));
    const fpga::BypassArgs args{data_type_of(s.text("in")),
                                data_type_of(s.text("out")),
                                fpga::LAYOUT_HWC,
                                fpga::LAYOUT_HWC,
                                image(source + s.number("in_offset"), sx.data()),
                                output(fpga::fpga_malloc(count * s.bytes_of("out")))};
    convert(args);
    show_scale(so.data());
    if (s.number("twice") != 0) convert(args);
  }

  void ewadd() {
    call("setup");
    const auto buffer = [&] { return fpga::fpga_malloc(padded * (int8_board ? 1 : 2)); };
    fpga::EWAddArgs args{};
    args.const0 = s.number("const0");
    args.const1 = s.number("const1");
    args.image0 = image(buffer(), sx.data());
    args.image1 = image(buffer(), sy.data());
    args.output = output(buffer());
    if constexpr (kd) {
      call("compute_fpga_ewadd");
      print(
          fmt::format("return {}", zynqmp::compute_fpga_ewadd({s.number("relu") != 0,
                                                               args.const0,
                                                               args.const1,
                                                               args.image0,
                                                               args.image1,
                                                               {args.output.address, so.data()}})));
    } else {
#ifdef PADDLE_MOBILE_FPGA_INT8
      args.relu_enabled = s.number("relu") != 0;
#endif
      call("expand_EW_arg");
      fpga::expand_EW_arg(&args);
      call("ComputeFpgaEWAdd");
      print(fmt::format("return {}", fpga::ComputeFpgaEWAdd(args)));
    }
    show_scale(so.data());
  }

  void feed_kernel() {
    call("setup");
    out.Resize(s.dims);
    s.dims.size() == 4 ? out.init(type_of(s.text("out_type"))) : out.mutable_data<float>();
    operators::FeedParam<FPGA> param(&inputs, &out);
    operators::FeedKernel<FPGA, float> kernel;
    call("Init");
    kernel.Init(&param);
    show("out", out);
    call("fill");
    LoDTensor& in = inputs[0].Resize(s.dims);
    if (s.number("external") != 0) {
      in.init(type);
      in.external_data = fpga::fpga_malloc(s.dense() * SizeOfType(type));
    } else {
      in.mutable_data(type);
    }
    call("Compute");
    kernel.Compute(param);
    show_scale(out.scale);
  }

  template <typename Kernel>
  void add_kernel() {
    call("setup");
    const long bytes = padded * s.bytes_of("type");
    for (const int i : {0, 1}) {
      inputs[i].Resize(s.dims).init(type);
      inputs[i].reset_data_ptr(
          filled(fpga::fpga_malloc(bytes), kTypeId_t::int8, bytes, i == 0 ? 11 : 37));
      inputs[i].scale[0] = (i == 0 ? sx : sy)[0];
    }
    out.Resize(s.dims).init(type_of(s.text("out_type")));
    out.scale[0] = so[0];
    show("x", inputs[0]);
    show("y", inputs[1]);
    operators::ElementwiseAddParam<FPGA> param(inputs.data(), &inputs[1], &out);
    Kernel kernel;
    call("Init");
    kernel.Init(&param);
    show("out", out);
    call("Compute");
    kernel.Compute(param);
    show_scale(out.scale);
    if (!int8_board) return;
    for (const LoDTensor& tensor : {inputs[0], inputs[1], out})
      show_data(tensor.data<int8_t>(), bytes);
  }

  void play() {
    fake::name(sx.data(), "sx");
    fake::name(sy.data(), "sy");
    fake::name(so.data(), "so");
    if (s.kind != "open_close") fpga::open_device();
    fake::recording = true;
    if (s.kind == "open_close") open_close();
    if (s.kind == "alloc") alloc();
    if (s.kind == "ofm") ofm();
    if (s.kind == "feed") feed();
    if (s.kind == "bypass") bypass();
    if (s.kind == "ewadd") ewadd();
    if (s.kind == "feed_kernel") feed_kernel();
    if (s.kind == "add_kernel") add_kernel<operators::ElementwiseAddKernel<FPGA, float>>();
    if (s.kind == "add_relu_kernel") add_kernel<operators::ElementwiseAddReluKernel<FPGA, float>>();
  }
};

}  // namespace

int main(int /*argc*/, char** argv) {
  Player player{Scenario(argv[1])};
  try {
    player.play();
  } catch (const Error& error) {
    print("throw");
    std::fprintf(stderr, "%s\n", error.what());
  }
  fake::recording = false;
}
