// One engine call through the host runtime, and the same work as a bare loop.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "fpga/common/fpga_common.h"
#include "testbench/bench/fpga/bare_loops.h"

namespace presil::bench {

struct Shape {
  uint32_t channels;
  uint32_t height = 1;
  uint32_t width = 1;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] size_t padded() const;
};

// Ordinary memory on huge pages, as the simulator's is.
using HostArray = std::unique_ptr<void, void (*)(void*)>;
HostArray host_array(size_t bytes);

// Numbers from -8 to 8, or int8 ones.
void fill(void* data, paddle_mobile::kTypeId_t type, size_t count);

// Best times, in seconds.
struct Times {
  double presil, bare;
};

class Work {
 public:
  // The inputs hold random numbers that the CPU wrote and flushed.
  Work(Loop loop, Shape shape, Curve curve = Curve::none);

  [[nodiscard]] std::string name() const;
  void call();
  void invalidate_output();

  Times race(const std::function<void()>& presil);
  Times race_call();
  // As a driver's test does it: copies the inputs in, flushes, calls, invalidates and copies the
  // output out. The bare loop has the same copies around it.
  Times race_round_trip();

 private:
  void bare(bool streaming);

  Loop loop_;
  Shape shape_;
  Curve curve_;
  paddle_mobile::framework::Tensor x_, y_, out_;
  std::vector<HostArray> host_;
};

}  // namespace presil::bench
