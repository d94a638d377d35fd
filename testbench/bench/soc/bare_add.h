#pragma once

#include <algorithm>
#include <stdexcept>

#include "testbench/bench/soc/work.h"
#include "testbench/bench/support/bare_testbench.h"
#include "testbench/bench/support/race.h"

namespace presil::bench {

// The best time of the add on a Verilated design alone, which has the ports of presil's FPGA
// design. Its memory has the same latency as the board's, and checks nothing.
template <typename Design>
double bare_add_seconds(std::size_t elements) {
  std::vector<std::uint16_t> memory(3 * elements);
  std::fill_n(memory.data(), elements, fp16_one);
  std::fill_n(memory.data() + elements, elements, fp16_two);
  const fpga::Params params{.memory_latency_cycles = memory_latency_cycles, .register_ns = 0};
  fpga::test::BareTestbench bench(reinterpret_cast<std::byte*>(memory.data()),
                                  writes_of(add_job(elements, fpga::memory_base), params.interface),
                                  params);
  Design design;
  fpga::test::BareTestbench::tie_constants(design);
  const double seconds = race({[&] { bench.run(design); }})[0];
  if (memory.back() != fp16_three) throw std::runtime_error("the bare loop is wrong");
  return seconds;
}

}  // namespace presil::bench
