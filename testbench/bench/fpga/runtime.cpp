#include <fmt/core.h>
#include <sys/mman.h>

#include <cstring>

#include "operators/kernel/elementwise_add_kernel.h"
#include "operators/kernel/feed_kernel.h"
#include "testbench/bench/fpga/parts.h"
#include "testbench/bench/fpga/work.h"
#include "testbench/bench/support/race.h"

namespace presil::bench {
namespace {

using namespace paddle_mobile;
using framework::Tensor;

framework::DDim dims_of(Shape shape) { return {1, shape.channels, shape.height, shape.width}; }

// The caller fills the input each time. The baseline pads its rows, and converts them.
void feed(const Request& request, Shape shape) {
  std::vector<Tensor> inputs(1);
  Tensor output;
  output.Resize(dims_of(shape));
  operators::FeedParam<FPGA> param(&inputs, &output);
  operators::FeedKernel<FPGA, float> kernel;
  kernel.Init(&param);
  const size_t bytes = output.numel() * sizeof(float);
  const HostArray numbers = host_array(bytes);
  const HostArray dense = host_array(bytes);
  const HostArray padded = host_array(shape.padded() * sizeof(float));
  const HostArray halves = host_array(shape.padded() * sizeof(half));
  fill(numbers.get(), kTypeId_t::fp32, output.numel());
  const auto presil = [&] {
    std::memcpy(inputs[0].mutable_data<float>(), numbers.get(), bytes);
    kernel.Compute(param);
  };
  const auto bare = [&] {
    const char* source = static_cast<char*>(std::memcpy(dense.get(), numbers.get(), bytes));
    const size_t row = bytes / shape.height;
    const size_t pitch = shape.padded() / shape.height * sizeof(float);
    for (size_t i = 0; row != pitch && i < shape.height; ++i) {
      std::memcpy(static_cast<char*>(padded.get()) + i * pitch, source + i * row, row);
    }
    bare_loop(Loop::fp32_to_fp16, Curve::none, row != pitch ? padded.get() : source, nullptr,
              halves.get(), shape.padded(), false);
  };
  const auto times = race({presil, bare}, 0.1);
  row(fmt::format("{}: feed kernel, {}", request.board, shape.name()), times[0], times[1]);
}

void int8_add(const Request& request, Shape shape) {
  std::array<Tensor, 3> tensors;
  for (Tensor& tensor : tensors) {
    tensor.Resize(dims_of(shape)).scale[0] = &tensor == &tensors[2] ? 2 : 1;
    fpga::format_int8_ofm(&tensor);
    fill(tensor.data<int8_t>(), kTypeId_t::int8, shape.padded());
    fpga::fpga_flush(tensor.data<int8_t>(), shape.padded());
  }
  operators::ElementwiseAddParam<FPGA> param(tensors.data(), &tensors[1], &tensors[2]);
  operators::ElementwiseAddKernel<FPGA, float> kernel;
  kernel.Init(&param);
  const Times times = Work(Loop::add_int8, shape).race([&] { kernel.Compute(param); });
  row(fmt::format("{}: add kernel on the CPU, {}", request.board, shape.name()), times.presil,
      times.bare);
}

}  // namespace

void cache(const Request& request) {
  for (const size_t bytes : {size_t{100'003}, size_t{1'605'632}, size_t{32} << 20}) {
    void* buffer = std::memset(fpga::fpga_malloc(bytes), 1, bytes);
    const HostArray from = host_array(bytes);
    const HostArray to = host_array(bytes);
    const auto times = race(
        {[&] { fpga::fpga_flush(buffer, bytes); }, [&] { fpga::fpga_invalidate(buffer, bytes); },
         [&] { std::memcpy(to.get(), from.get(), bytes); }},
        0.1);
    const double target = bytes > 16 << 20 ? request.number : 0;
    row(fmt::format("{}: flush, {} bytes", request.board, bytes), times[0], times[2], target);
    row(fmt::format("{}: invalidate, {} bytes", request.board, bytes), times[1], times[2], target);
    fpga::fpga_free(buffer);
  }
}

// Each buffer is filled and flushed. The baseline maps fresh pages too, as a driver's mmap does.
void allocations(const Request& request) {
  for (const size_t bytes : {size_t{100}, size_t{300'007}, size_t{20'000'003}}) {
    const auto presil = [&] {
      void* buffer = std::memset(fpga::fpga_malloc(bytes), 1, bytes);
      fpga::fpga_flush(buffer, bytes);
      fpga::fpga_free(buffer);
    };
    const auto plain = [&] {
      void* pages =
          mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      madvise(pages, bytes, MADV_HUGEPAGE);
      munmap(std::memset(pages, 1, bytes), bytes);
    };
    const auto times = race({presil, plain}, 0.1);
    row(fmt::format("{}: allocate, fill and free {} bytes", request.board, bytes), times[0],
        times[1]);
  }
}

// Each baseline has a whole invalidate after each add.
void reuse(const Request& request) {
  constexpr size_t bytes = 1'600'000;
  auto* x = static_cast<char*>(std::memset(fpga::fpga_malloc(bytes), 1, bytes));
  auto* out = static_cast<char*>(fpga::fpga_malloc(bytes));
  auto* other = static_cast<char*>(fpga::fpga_malloc(bytes));
  fpga::fpga_flush(x, bytes);
  const auto add = [&](char* to, uint32_t channels, uint32_t height) {
    const fpga::ImageInputArgs image{x, nullptr, channels, 1, height};
    fpga::ComputeFpgaEWAdd(
        {.const0 = 0x3C00, .const1 = 0x3C00, .image0 = image, .image1 = image, .output = {to}});
    if (to == other) fpga::fpga_invalidate(to, bytes);
  };
  const auto measure = [&](const char* name, const std::function<void(char*)>& work) {
    fpga::fpga_invalidate(out, bytes);
    const auto times = race({[&] { work(out); }, [&] { work(other); }}, 0.1);
    row(request.board + ": " + name, times[0], times[1]);
  };
  measure("adds of two narrow shapes in turn",
          [&](char* to) { add(to, 3, 50'000), add(to, 21, 25'000); });
  measure("an add, and the CPU clears it", [&](char* to) {
    add(to, 800, 1000);
    fpga::fpga_flush(std::memset(to, 0, bytes), bytes);
  });
  measure("an add, and 1,000 invalidates of rows", [&](char* to) {
    add(to, 800, 1000);
    for (size_t i = 0; i < 1000; ++i) fpga::fpga_invalidate(to + 1600 * i, 1600);
  });
  for (void* buffer : {x, out, other}) fpga::fpga_free(buffer);
}

void kernels(const Request& request) {
  for (const Shape shape : {Shape{3, 224, 224}, {3, 299, 299}, {3, 1023, 1023}}) {
    (request.board == "v2-int8" ? int8_add : feed)(request, shape);
  }
}

}  // namespace presil::bench
