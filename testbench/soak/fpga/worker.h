// One thread of the soak: a correct driver's work, drawn at random. It checks the results that can
// be known without an oracle, and throws at a wrong one.
#pragma once

#include <array>
#include <random>

#include "fpga/common/fpga_common.h"

namespace soak {

class Worker {
 public:
  explicit Worker(unsigned seed) : random_(seed) {}

  void operate();  // once, on an engine

 private:
  using Tensor = paddle_mobile::framework::Tensor;
  using Type = paddle_mobile::kTypeId_t;

  paddle_mobile::framework::DDim draw_shape();
  Tensor input(const paddle_mobile::framework::DDim& shape, Type type, int value);
  Tensor output(const paddle_mobile::framework::DDim& shape, Type type);
  paddle_mobile::fpga::ActivationType draw_activation(const Tensor& x, bool adds);
  void finish(const Tensor& result, int value, bool is_known);
  void bypass();
  void add();
  void feed();

  std::mt19937 random_;
  std::array<Tensor, 16> kept_;  // results that live on for a while, and may be written again
};

}  // namespace soak
