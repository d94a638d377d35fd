#include "handshake.h"

#include <bit>
#include <chrono>
#include <utility>

#include "board.h"

namespace paddle_mobile::fpga {
namespace {

constexpr auto timeout = std::chrono::seconds(1);

// The interrupt of an operation that timed out. It may yet come, and must not be taken for the
// next one's. Guarded by Engines.
uint64_t overdue = 0;

// A short operation needs no look at the clock. After that the clock is read first, so that a read
// follows any time during which the thread did not run.
bool arrives(const Engines& engines, uint64_t interrupt) {
  using Clock = std::chrono::steady_clock;
  constexpr uint64_t quick_reads = 2;
  Clock::time_point deadline;
  for (uint64_t reads = 0, late_reads = 0; late_reads < 3; ++reads) {
    if (reads == quick_reads) deadline = Clock::now() + timeout;
    if (reads > quick_reads && Clock::now() > deadline) ++late_reads;
    if ((engines.read(INTERRUPT) & interrupt) != 0) return true;
  }
  return false;
}

}  // namespace

void settle(const Engines& engines) {
  if (overdue != 0) arrives(engines, std::exchange(overdue, 0));
}

void await(const Engines& engines, uint64_t interrupt, const char* engine) {
  if (arrives(engines, interrupt)) return;
  overdue = interrupt;
  fail("the FPGA's ", engine, " raised no interrupt within ", timeout.count(), " s");
}

void begin(const Engines& engines, const ActivationArgs& activation) {
  engines.write(ACTIVATION, halves(activation.activation_type,
                                   static_cast<uint16_t>(activation.leaky_relu_negative_slope)));
  engines.write(SCALE_PARAMETER, 0);
}

void end(const Engines& engines, float* scale) {
  const uint64_t pair = engines.read(SCALE_PARAMETER);
  if (scale != nullptr) {
    scale[0] = std::bit_cast<float>(static_cast<uint32_t>(pair >> 32));
    scale[1] = std::bit_cast<float>(static_cast<uint32_t>(pair));
  }
  engines.write(ACTIVATION, 0);
}

}  // namespace paddle_mobile::fpga
