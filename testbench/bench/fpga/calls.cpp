#include "testbench/bench/fpga/parts.h"
#include "testbench/bench/fpga/work.h"
#include "testbench/bench/support/race.h"

namespace presil::bench {
namespace {

constexpr uint32_t mega = 1 << 20;
constexpr Shape resnet{256, 56, 56};

std::vector<Loop> loops_of(const Request& request) {
  using enum Loop;
  if (request.board == "v2-int8") return {add_int8};
  if (request.board == "kd") return {fp32_to_fp16, add_fp16};
  return {fp16_to_fp16, fp16_to_fp32, fp32_to_fp16, fp32_to_fp32, int8_to_fp16, add_fp16};
}

Loop add_of(const Request& request) { return loops_of(request).back(); }

void measure(const Request& request, Work work, Times (Work::*race)() = &Work::race_call) {
  const Times times = (work.*race)();
  row(request.board + ": " + work.name(), times.presil, times.bare, request.number);
}

}  // namespace

void large(const Request& request) {
  for (const Loop loop : loops_of(request)) measure(request, {loop, {16 * mega}});
}

void sizes(const Request& request) {
  for (const Shape shape : {resnet, {3, 50'000, 1}, {5, 997, 211}, {3, 1023, 1023}}) {
    if (request.board == "v1") measure(request, {Loop::fp32_to_fp16, shape});
    measure(request, {add_of(request), shape});
  }
  if (request.board == "v1") measure(request, {add_of(request), {64 * mega}});
}

void activations(const Request& request) {
  using enum Curve;
  for (const Curve curve : {leaky_relu, sigmoid, tanh, softmax}) {
    for (const Loop loop : loops_of(request)) measure(request, {loop, resnet, curve});
  }
}

void round_trips(const Request& request) {
  for (const Shape shape : {Shape{64, 31, 33}, resnet, {3, 50'000, 1}, {3, 1023, 1023}}) {
    if (request.board == "v1")
      measure(request, {Loop::fp32_to_fp16, shape}, &Work::race_round_trip);
    measure(request, {add_of(request), shape}, &Work::race_round_trip);
  }
}

void real_time(const Request& request) {
  Work work(add_of(request), resnet);
  row(work.name(), work.race_call().presil, request.number, 8);
  const auto add_and_invalidate = [&] {
    work.call();
    work.invalidate_output();
  };
  row("the same, and its invalidate", work.race(add_and_invalidate).presil, request.number);
}

}  // namespace presil::bench
