// Operations that are too rare among random ones. Their results do not depend on how a design
// rounds.
#include <bit>
#include <cmath>
#include <limits>

#include "sim/board/control/checks.h"

namespace presil::fpga::control {
namespace {

void check_empty_operation(Bench& bench, Engine engine) {
  Job job = bench.draw_job(engine, 1, 64);
  if (job.function.mode == Mode::add_int8) return;  // its registers cannot say so
  if (engine == Engine::bypass) {
    job.rows = {0, 0, 1};
  } else {
    job.rows.count = 0;
  }
  bench.run(job);
}

// The scale of such an output overflows. The product is exact, and has 16 ones in a row.
void check_subnormal_output(Bench& bench) {
  constexpr std::uint16_t slope_of_2040 = 0x67F8;
  constexpr std::uint32_t minus_257_units = 0x8000'0101;
  Job job = bench.draw_job(Engine::bypass, 1, 1);
  job.function = {
      .mode = Mode::fp32_to_fp32, .activation = Activation::leaky_relu, .slope = slope_of_2040};
  job.restarts_scale = true;
  bench.run_on(job, minus_257_units);
}

// An infinite one makes NaN of a sum of 0, and one just below 2 has every bit of its fraction set.
void check_quantizers(Bench& bench) {
  for (const float quantizer :
       {std::numeric_limits<float>::infinity(), std::nextafter(2.0F, 0.0F)}) {
    Job job = bench.draw_job(Engine::ew_add, 256, 512);
    job.function.const0 = 1;
    job.function.const1 = 1;
    job.function.quantizer = std::bit_cast<std::uint32_t>(quantizer);
    bench.run(job);
  }
}

// Bytes past the end must not get into the scale. With this step, each result is 0 or 127.
void check_short_sigmoids(Bench& bench) {
  constexpr std::uint16_t step_of_1024 = 0x6400;
  constexpr std::size_t operations = 12;
  for (std::size_t i = 0; i < operations; ++i) {
    Job job = bench.draw_job(Engine::bypass, 4, 4);
    job.function = {
        .mode = Mode::int8_sigmoid, .activation = Activation::sigmoid, .slope = step_of_1024};
    const std::size_t elements = 1 + (i % 3);
    job.rows = {elements, elements, 1};
    job.restarts_scale = true;
    bench.run(job);
  }
}

}  // namespace

void check_rare_operations(Bench& bench) {
  check_empty_operation(bench, Engine::bypass);
  check_empty_operation(bench, Engine::ew_add);
  check_subnormal_output(bench);
  if (bench.interface() == Interface::v2_int8) {
    check_quantizers(bench);
    check_short_sigmoids(bench);
  }
}

}  // namespace presil::fpga::control
