// fp16 tensors go to the engine. int8 tensors are added on the CPU, since the int8 engine cannot
// give x and y a scale each.
#include "add.h"

#include <algorithm>
#include <cmath>

#include "board.h"
#include "layout.h"
#include "operands.h"

namespace paddle_mobile::operators {
namespace {

using fpga::fail;

// What brings a calibrated input to the output's scale.
float factor(const LoDTensor& input, const LoDTensor& output) {
  const float ratio = input.scale[0] / output.scale[0];
  if (!std::isfinite(ratio) || ratio == 0) {
    fail("set scale[0] of the add's inputs and output first; an input has ", input.scale[0],
         " and the output ", output.scale[0]);
  }
  return ratio;
}

uint32_t constant(const LoDTensor& input, const LoDTensor& output) {
  return fpga::fp32_2_fp16(fpga::calibrated ? factor(input, output) : 1.0F);
}

#ifdef __x86_64__
[[gnu::target_clones("arch=x86-64-v4", "avx2", "default")]]
#endif
void add_int8(const int8_t* x, float a, const int8_t* y, float b, int8_t* out, size_t count,
              float lowest) {
  constexpr float just_under_half = 0x1.fffffep-2F;  // adding it and truncating rounds half away
  for (size_t i = 0; i < count; ++i) {
    const float sum = static_cast<float>(x[i]) * a + static_cast<float>(y[i]) * b;
    const float limited = std::min(std::max(lowest, sum), 127.0F);
    out[i] = static_cast<int8_t>(limited + std::copysign(just_under_half, limited));
  }
}

}  // namespace

void init_add(ElementwiseAddParam<FPGA>* param, bool relu) {
  const LoDTensor& x = *param->InputX();
  const LoDTensor& y = *param->InputY();
  LoDTensor& out = *param->Out();
  if (x.dims() != y.dims() || x.dims() != out.dims()) fail("the add's tensors differ in shape");
  if (&out == &x || &out == &y) fail("the add's output must be a tensor of its own");
  if (fpga::board == fpga::Board::v2_int8 || (fpga::calibrated && x.type() == kTypeId_t::int8)) {
    return fpga::format_int8_ofm(&out);
  }
  fpga::EWAddArgs args{};
  args.image0 = fpga::image_of(x, kTypeId_t::fp16);
  args.image1 = fpga::image_of(y, kTypeId_t::fp16);
  const size_t bytes = fpga::layout_of(out).padded() * sizeof(half);
  fpga::require_place(x.data<half>(), bytes, "the add's x, with padded rows");
  fpga::require_place(y.data<half>(), bytes, "the add's y, with padded rows");
  args.const0 = constant(x, out);
  args.const1 = constant(y, out);
  fpga::format_fp16_ofm(&out);
  args.output = {out.data<half>(), out.scale, 0, fpga::relu_if(relu)};
  fpga::expand_EW_arg(&args);
  param->SetFpgaArgs(args);
}

void compute_add(const ElementwiseAddParam<FPGA>& param, bool relu) {
  LoDTensor& out = *param.Out();
  if (out.type() != kTypeId_t::int8) {
    fpga::ComputeFpgaEWAdd(param.FpgaArgs());
    return;
  }
  const LoDTensor& x = *param.InputX();
  const LoDTensor& y = *param.InputY();
  const size_t bytes = fpga::layout_of(out).padded();
  fpga::require_place(out.data<int8_t>(), bytes, "the add's output, with padded rows");
  fpga::fpga_invalidate(x.data<int8_t>(), bytes);
  fpga::fpga_invalidate(y.data<int8_t>(), bytes);
  add_int8(x.data<int8_t>(), factor(x, out), y.data<int8_t>(), factor(y, out), out.data<int8_t>(),
           bytes, relu ? 0 : -127);
  fpga::fpga_flush(out.data<int8_t>(), bytes);
}

}  // namespace paddle_mobile::operators
