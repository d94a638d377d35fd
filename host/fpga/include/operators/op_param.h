// The arguments of the kernels. They point at tensors that the caller keeps alive.
#pragma once

#include <cstring>
#include <vector>

#include "common/log.h"
#include "fpga/common/fpga_common.h"
#include "fpga/common/pe.h"
#include "framework/lod_tensor.h"

namespace paddle_mobile {
namespace operators {

using framework::LoDTensor;
using framework::Tensor;

template <typename Device>
class FeedParam {
 public:
  // The kernel feeds inputs[col], and changes that tensor.
  FeedParam(std::vector<LoDTensor>* inputs, LoDTensor* out, int col = 0)
      : inputs_(inputs), out_(out), col_(col) {}

  const std::vector<LoDTensor>* InputX() const { return inputs_; }
  LoDTensor* Out() const { return out_; }
  int Col() const { return col_; }

 private:
  std::vector<LoDTensor>* inputs_;
  LoDTensor* out_;
  int col_;
};

template <typename Device>
class ElementwiseAddParam {
 public:
  ElementwiseAddParam(const LoDTensor* x, const LoDTensor* y, LoDTensor* out)
      : x_(x), y_(y), out_(out) {}

  const LoDTensor* InputX() const { return x_; }
  const LoDTensor* InputY() const { return y_; }
  LoDTensor* Out() const { return out_; }
  const fpga::EWAddArgs& FpgaArgs() const { return args_; }
  void SetFpgaArgs(const fpga::EWAddArgs& args) { args_ = args; }

 private:
  const LoDTensor* x_;
  const LoDTensor* y_;
  LoDTensor* out_;
  fpga::EWAddArgs args_{};
};

template <typename Device>
using ElementwiseAddReluParam = ElementwiseAddParam<Device>;

// Init prepares the output once; Compute runs the kernel, as often as is wanted.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are template names
#define PADDLE_MOBILE_DECLARE_KERNEL(Kernel, Param)   \
  template <typename Device, typename T>              \
  class Kernel {                                      \
   public:                                            \
    bool Init(Param<Device>* param);                  \
    void Compute(const Param<Device>& param);         \
  };                                                  \
  template <>                                         \
  bool Kernel<FPGA, float>::Init(Param<FPGA>* param); \
  template <>                                         \
  void Kernel<FPGA, float>::Compute(const Param<FPGA>& param)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace operators
}  // namespace paddle_mobile
