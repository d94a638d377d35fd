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

// A count of elements needs more than 16 bits, and now and then so does one of bus words.
void check_long_operation(Bench& bench, Engine engine) {
  const bool is_longest = engine == Engine::bypass && bench.random() % 8 == 0;
  const std::size_t least = is_longest ? 600'000 : 68'000;
  const std::size_t most = least + (least / 16);
  const std::uint64_t region_bytes = stimulus::memory_for(most) / page_bytes * page_bytes;
  if (!bench.memory().place_below_boundary(region_bytes)) return;
  bench.run(bench.draw_job(engine, least, most));
  bench.cover("sizes", engine, "over 65,536 elements");
}

// Within the operand, an address carries into its highest bit that can change.
void check_address_carry(Bench& bench, Engine engine, std::uint64_t Job::* operand) {
  constexpr std::size_t least = page_bytes + 512;
  const auto boundary = bench.memory().place_below_boundary(32 * page_bytes);
  if (!boundary) return;
  Job job = bench.draw_job(engine, least, least + 512);
  const std::uint64_t its_second_page = (job.*operand / page_bytes + 1) * page_bytes;
  const std::uint64_t distance = *boundary - its_second_page;
  bench.memory().move_up(distance);
  for (std::uint64_t* address : {&job.x, &job.y, &job.out}) *address += distance;
  bench.run(job);
  bench.cover("sizes", engine, "across a high address bit");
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
  for (const Engine engine : {Engine::bypass, Engine::ew_add}) {
    check_address_carry(bench, engine, &Job::x);
    if (engine == Engine::ew_add) check_address_carry(bench, engine, &Job::y);
    check_address_carry(bench, engine, &Job::out);
    check_long_operation(bench, engine);
  }
}

}  // namespace presil::fpga::control
