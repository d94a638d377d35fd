// The RTL engine, from the first register write to the interrupt and with its AXI checks on,
// beside the same RTL in a bare C++ loop and in the usual SystemC set-up.
#include <Vbare.h>
#include <Vusual.h>
#include <fmt/core.h>

#include "models/base/context.h"
#include "testbench/bench/support/bare_testbench.h"
#include "testbench/bench/support/race.h"
#include "testbench/rtl/fpga_pins.h"
#include "testbench/rtl/rtl_rig.h"

namespace presil::fpga::test {
namespace {

using namespace sc_core;

// verilator --sc, an sc_clock, and a signal for each pin.
class Usual : public sc_module {
 public:
  SC_HAS_PROCESS(Usual);
  Usual(const sc_module_name& name, BareTestbench& bench) : sc_module(name), bench_(bench) {
    design_.clk_i(clock_);
#define PRESIL_BIND(name, type) design_.name(name);
    PRESIL_RTL_INPUTS(PRESIL_BIND)
    PRESIL_RTL_OUTPUTS(PRESIL_BIND)
    BareTestbench::tie_constants(pins_);
    SC_METHOD(step);
    sensitive << clock_.negedge_event();
    dont_initialize();
  }

 private:
  template <typename Signal, typename Pin>
  static void get(const Signal& signal, Pin& pin) {
    if constexpr (std::is_same_v<Pin, Data>) {
      for (int i = 0; i < 4; ++i) {
        const std::uint32_t word = signal.read().get_word(i);
        std::memcpy(&pin[4 * i], &word, 4);
      }
    } else {
      pin = signal.read();
    }
  }

  template <typename Signal, typename Pin>
  void put(Signal& signal, const Pin& pin) {
    if constexpr (std::is_same_v<Pin, Data>) {
      for (int i = 0; i < 4; ++i) {
        std::uint32_t word = 0;
        std::memcpy(&word, &pin[4 * i], 4);
        data_.set_word(i, word);
      }
      signal.write(data_);
    } else {
      signal.write(pin);
    }
  }

  void step() {
#define PRESIL_GET(name, type) get(name, pins_.name);
    PRESIL_RTL_OUTPUTS(PRESIL_GET)
    bench_.step(pins_);
#define PRESIL_PUT(name, type) put(name, pins_.name);
    PRESIL_RTL_INPUTS(PRESIL_PUT)
    if (bench_.done) sc_pause();
  }

  BareTestbench& bench_;
  sc_clock clock_{"clock", 5, SC_NS};
  Vusual design_{"design"};
  template <typename Port>
  using SignalFor = sc_signal<typename std::remove_reference_t<Port>::data_type>;
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define PRESIL_SIGNAL(name, type) SignalFor<decltype(Vusual::name)> name;
  PRESIL_RTL_INPUTS(PRESIL_SIGNAL)
  PRESIL_RTL_OUTPUTS(PRESIL_SIGNAL)
  Pins pins_;
  sc_dt::sc_bv<128> data_;
};

struct Times {
  std::string name;
  double cycles, rtl, lockstep, bare, usual, digests;
  double full_bus;  // for as many cycles as the others take
};

// Normal values of either sign, as in a feature map.
void fill(std::span<std::byte> bytes, Type type) {
  Random random(1);
  const unsigned size = size_of(type);
  for (std::size_t at = 0; at < bytes.size(); at += size) {
    const std::uint64_t any = random();
    const std::uint64_t bits = type == Type::fp16   ? (any & 0x9FFF) + 0x2800
                               : type == Type::fp32 ? (any & 0x83FF'FFFF) + 0x3D00'0000
                                                    : any;
    std::memcpy(&bytes[at], &bits, size);
  }
}

Times measure(const std::string& name, const Function& function, Rows rows) {
  Job job = flat_job(function, rows.count * rows.pitch);
  job.rows = rows;
  const Params params = params_of(Interface::v2);
  RtlRig<rtl::RtlCore> alone(design("fp16"), params, {}, 8 << 20);
  RtlRig<> lockstep(design("fp16"), params, {}, 8 << 20);
  RtlRig<rtl::RtlCore> digesting(design("fp16"), params, {}, 8 << 20, true);
  RtlRig<rtl::RtlCore> stalled(design("fp16"), params,
                               {.percent = RtlSettings::usual_stall_percent}, 8 << 20);
  fill(alone.at(job.x, job.out - job.x), info(function.mode).input);
  auto bare_memory = lockstep.bytes = digesting.bytes = stalled.bytes = alone.bytes;
  auto usual_memory = alone.bytes;

  VerilatedContext verilated;
  verilated.threads(1);
  Verilated::threadContextp(&verilated);
  const auto writes = writes_of(job, params.interface);
  BareTestbench bare_bench(bare_memory.data(), writes, params);
  BareTestbench usual_bench(usual_memory.data(), writes, params);
  Vbare bare(&verilated);
  BareTestbench::tie_constants(bare);
  Context kernel;
  Usual usual("usual", usual_bench);

  const auto run_bare = [&] { bare_bench.run(bare); };
  const auto run_usual = [&] {
    kernel.activate();
    usual_bench.restart();
    sc_start();
  };
  // Each operation on the full bus takes another number of cycles, so a turn has enough of them.
  constexpr std::uint64_t cycles_per_turn = 20'000;
  double seconds_per_ps = 1;
  const auto run_stalled = [&] {
    const std::uint64_t first_ps = stalled.platform.now_ps();
    const auto elapsed_ps = [&] { return stalled.platform.now_ps() - first_ps; };
    const auto start = std::chrono::steady_clock::now();
    while (elapsed_ps() < cycles_per_turn * params.period_ps()) stalled.run(job);
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    seconds_per_ps = std::min(seconds_per_ps, time.count() / double(elapsed_ps()));
  };
  const auto times = bench::race({[&] { alone.run(job); }, [&] { lockstep.run(job); }, run_bare,
                                  run_usual, [&] { digesting.run(job); }, run_stalled},
                                 1);
  const double ps_of_one = double(alone.platform.now_ps()) / double(alone.cycles.size());
  const double full_bus = seconds_per_ps * ps_of_one;
  if (!lockstep.findings.empty() || stalled.bytes != alone.bytes || bare_memory != alone.bytes ||
      usual_memory != alone.bytes) {
    throw std::runtime_error("the contestants' results differ");
  }
  kernel.activate();
  return {name,    double(alone.cycles.back()), times[0], times[1], times[2], times[3], times[4],
          full_bus};
}

void run() {
  const Function add{Mode::add_fp16, Activation::none, 0, 0x3C00, 0x3800};
  const Function add_relu{Mode::add_fp16, Activation::leaky_relu, 0, 0x3C00, 0x3C00};
  const std::vector<Times> all{
      measure("fp16 add, 256x14x14", add, {256 * 14, 256 * 14, 14}),
      measure("fp16 add and ReLU, 256x14x14", add_relu, {256 * 14, 256 * 14, 14}),
      measure("fp16 add, 1000 rows of 21 at pitch 32", add, {21, 32, 1000}),
      measure("fp16 add, 16 elements", add, {16, 16, 1}),
      measure("fp32>fp16, 3x128x128", {Mode::fp32_to_fp16}, {49152, 49152, 1}),
      measure("fp16>fp16 sigmoid, 49152", {Mode::fp16_to_fp16, Activation::sigmoid},
              {49152, 49152, 1})};
  bench::table("RTL against the Verilated model alone", "bare loop");
  for (const Times& t : all) bench::row(t.name, t.rtl, t.bare, 0.8);
  bench::table("RTL on the full bus against the Verilated model alone, cycle for cycle",
               "bare loop");
  for (const Times& t : all) bench::row(t.name, t.full_bus, t.bare, 0.7);
  bench::table("RTL against verilator --sc with sc_clock and signals", "SystemC");
  for (const Times& t : all) bench::row(t.name, t.rtl, t.usual, 2);
  bench::table("Lockstep against RTL alone", "RTL alone");
  for (const Times& t : all) bench::row(t.name, t.lockstep, t.rtl, 1 / 1.1);
  bench::table("RTL with pin digests against RTL alone", "RTL alone");
  for (const Times& t : all) bench::row(t.name, t.digests, t.rtl, 0.8);
  bench::table("RTL against a pace of 1.6 M cycles a second", "that pace");
  for (const Times& t : all) {
    bench::row(fmt::format("{}: {:.1f} M", t.name, t.cycles / t.rtl / 1e6), t.rtl, t.cycles / 1.6e6,
               1);
  }
}

}  // namespace
}  // namespace presil::fpga::test

int main() { presil::fpga::test::run(); }
