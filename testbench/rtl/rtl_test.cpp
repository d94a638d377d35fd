// presil's RTL against the models, bit for bit and cycle for cycle, in three of its forms.
#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>

#include "models/fpga/timing.h"
#include "testbench/rtl/rtl_rig.h"

namespace presil::fpga::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

struct Form {
  std::string name;
  Interface interface;
  DmaShape dma;
};

// A design on plain memory, without the register block's checks and its turn-taking.
class Direct final : public rtl::Memory {
 public:
  Direct(const Form& form, const rtl::StallPlan& plan, std::uint32_t latency)
      : model(params_of(form.interface)),
        bytes(model.bytes.size()),
        design(test::design(form.name), settings_for(plan), 5000, *this),
        interface_(form.interface) {
    design.adapter().set_memory_latency(latency);
    design.adapter().reset();
  }

  // Of both the model and the design.
  void fill_inputs(Random& random, const Job& job) {
    model.fill_inputs(random, job);
    bytes = model.bytes;
  }

  void program(const Job& job) {
    for (const RegisterWrite& write : writes_of(job, interface_)) design.write(write);
  }

  void pass(std::uint64_t cycles) {
    const std::uint64_t end = design.cycle() + cycles;
    while (design.cycle() < end) design.run(end - design.cycle());
  }

  // Each value other than 0 that INTERRUPT has read, until they hold all those bits.
  std::vector<std::uint64_t> poll_for(std::uint64_t bits) {
    std::vector<std::uint64_t> seen;
    const std::uint64_t limit = design.cycle() + 50'000;
    while (bits != 0 && design.cycle() < limit) {
      const std::uint64_t value = design.read(interrupt_register);
      if (value != 0) seen.push_back(value);
      bits &= ~value;
    }
    return seen;
  }

  const std::byte* for_reading(Range addresses) override {
    return &bytes.at(addresses.begin - memory_base);
  }
  bool write(std::uint64_t address, std::span<const std::byte> data) override {
    std::ranges::copy(data, &bytes.at(address - memory_base));
    return true;
  }

  Rig model;
  decltype(Rig::bytes) bytes;
  rtl::FpgaDesign design;

 private:
  Interface interface_;
};

class Rtl : public testing::TestWithParam<Form> {
 protected:
  using Board = RtlRig<>;

  [[nodiscard]] static Interface interface() { return GetParam().interface; }

  static std::unique_ptr<Board> board(const rtl::StallPlan& plan, std::uint32_t latency = 40,
                                      std::size_t bytes = 1 << 20) {
    Params params = params_of(interface());
    params.dma = GetParam().dma;
    params.memory_latency_cycles = latency;
    return std::make_unique<Board>(design(GetParam().name), params, plan, bytes);
  }

  static testing::AssertionResult agrees(Board& rig, const Job& job) {
    if (rig.run(job) == job.interrupt() && rig.findings.empty()) return testing::AssertionSuccess();
    return testing::AssertionFailure() << job << "\n" << testing::PrintToString(rig.findings);
  }

  testing::AssertionResult agrees_on_random_job(Board& rig, std::size_t most) {
    const Job job = random_job(random, interface(), 1, most);
    rig.fill_inputs(random, job);
    return agrees(rig, job);
  }

  static Function add() {
    const std::vector<Function> all = functions_of(interface());
    return *std::ranges::find(all, 2U, [](const Function& f) { return info(f.mode).inputs; });
  }

  Random random{11};
};

TEST_P(Rtl, RandomOperationsUnderStalls) {
  for (const std::uint32_t percent : {0, 10, 50, 90}) {
    for (const std::uint32_t latency : {1, 25, 300}) {
      SCOPED_TRACE(testing::Message() << percent << "% stalls, latency " << latency);
      const auto rig = board({random(), percent}, latency);
      for (int n = 0; n < 60; ++n) ASSERT_TRUE(agrees_on_random_job(*rig, 10'000));
    }
  }
}

TEST_P(Rtl, TakesTheCyclesThatTheModelGives) {
  for (const std::uint32_t latency : {1, 40, 150}) {
    const auto rig = board({random()}, latency, memory_for(40'000));
    for (int n = 0; n < 100; ++n) {
      const Job job = n == 0 ? flat_job({}, 0) : random_job(random, interface(), 1, 40'000);
      ASSERT_TRUE(agrees(*rig, job));
      ASSERT_EQ(rig->cycles.back(),
                cycles_of(rig->started.back(), {.dma = GetParam().dma}, latency))
          << job;
    }
  }
}

TEST_P(Rtl, EveryNarrowInputWithEveryActivation) {
  const auto rig = board({});
  for (const Function& function : functions_of(interface())) {
    const Type type = info(function.mode).input;
    const Job job = flat_job(function, 1 << 16);
    rig->fill_inputs(random, job);
    for (std::uint32_t i = 0; i < 1 << 16 && type != Type::fp32; ++i) {
      std::memcpy(rig->at(job.x + i * size_of(type), 4).data(), &i, size_of(type));
      if (function.mode == Mode::add_int8) rig->at(job.y + i, 1)[0] = std::byte(i >> 8);
    }
    ASSERT_TRUE(agrees(*rig, job));
  }
}

TEST_P(Rtl, ManyConstantsAndSlopes) {
  const auto rig = board({}, 1);
  for (int n = 0; n < 3000; ++n) {
    const Function function = random_job(random, interface(), 1, 1).function;
    const Job job = flat_job(function, 512);
    rig->fill_inputs(random, job);
    ASSERT_TRUE(agrees(*rig, job));
  }
}

TEST_P(Rtl, TheScaleOfManyMagnitudes) {
  const auto rig = board({}, 1);
  for (int n = 0; n < 3000; ++n) {
    Job job = flat_job({n % 4 == 0 ? Mode::fp16_to_fp16 : Mode::fp32_to_fp32}, 1 + n % 2);
    job.restarts_scale = n % 16 != 0;
    rig->fill_inputs(random, job);
    ASSERT_TRUE(agrees(*rig, job));
  }
}

TEST_P(Rtl, AResetInMidOperationLeavesNothingBehind) {
  Direct direct(GetParam(), {random(), 20}, 10);
  for (int n = 0; n < 400; ++n) {
    const Job job = random_job(random, interface(), 1, 3000);
    direct.program(job);
    direct.pass(random() % (80 + job.out_bytes() / 8));
    direct.design.adapter().reset(1);
    if (n % 2 == 0) {
      direct.pass(40);
      ASSERT_EQ(direct.design.read(interrupt_register), 0);
      ASSERT_EQ(direct.design.read(status_register), 1);
      ASSERT_EQ(direct.design.read(scale_offset), 0x7F80'0000);
      ASSERT_EQ(direct.design.read(0x408), 0);
    }
    Job next = random_job(random, interface(), 1, 300);
    next.restarts_scale = true;
    direct.fill_inputs(random, next);
    direct.program(next);
    SCOPED_TRACE(testing::Message() << "after a reset in " << job);
    ASSERT_THAT(direct.poll_for(next.interrupt()), ElementsAre(direct.model.run(next)));
    ASSERT_TRUE(direct.bytes == direct.model.bytes);
    ASSERT_EQ(direct.design.read(scale_offset), direct.model.platform.read(scale_offset));
  }
}

TEST_P(Rtl, StartsTheSameFromEveryRandomState) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const auto rig = board({seed}, 5);
    Job job = random_job(random, interface(), 1, 200);
    job.restarts_scale = false;
    rig->fill_inputs(random, job);
    ASSERT_TRUE(agrees(*rig, job)) << "seed " << seed;
  }
}

TEST_P(Rtl, RegistersHoldWhatTheModelHolds) {
  Direct direct(GetParam(), {random(), 40}, 40);
  Rig& model = direct.model;
  for (int n = 0; n < 3000; ++n) {
    const std::uint32_t blocks[] = {0x080, 0x400, 0x800, 0x830, 0xF00};
    const std::uint32_t bytes = 1U << random() % 4;
    const std::uint32_t offset = blocks[random() % 5] + random() % 64 / bytes * bytes;
    const std::uint64_t value = random() >> (64 - 8 * bytes);
    if (offset % 0x100 != 0) {
      direct.design.write({offset, value, bytes});
      model.platform.write(offset, value, bytes);
    }
    const std::uint32_t other = (n % 2 == 0 ? offset : random() % 0x1000) / 8 * 8;
    // The layers' registers are always the model's.
    if (std::ranges::count(fpga::layer_registers, other, &fpga::Register::offset) != 0) continue;
    ASSERT_EQ(direct.design.read(other), model.platform.read(other)) << std::hex << other;
  }
}

TEST_P(Rtl, TheScaleReadsAsEmptyOnceWritten) {
  const auto rig = board({});
  const Job job = flat_job({}, 64);
  rig->fill_inputs(random, job);
  ASSERT_TRUE(agrees(*rig, job));
  rig->platform.write(0x408, 0);
  EXPECT_NE(rig->platform.read(scale_offset), 0x7F80'0000);
  rig->platform.write(scale_offset, 0);
  EXPECT_EQ(rig->platform.read(scale_offset), 0x7F80'0000);
}

TEST_P(Rtl, AnErrorResponseSetsTheStatusBitForOneOperation) {
  const auto rig = board({});
  for (std::uint64_t Job::* operand : {&Job::x, &Job::y, &Job::out}) {
    Job job = flat_job(add(), 320);
    ASSERT_TRUE(agrees(*rig, job));
    EXPECT_EQ(rig->platform.read(status_register), 1);
    job.*operand = 0x1000;
    ASSERT_TRUE(agrees(*rig, job));
    EXPECT_EQ(rig->platform.read(status_register), 0x1'0000'0001);
  }
  EXPECT_EQ(rig->bus_errors, 3);
}

// Lockstep also holds each scale against the model's, whenever the first operation happens to end.
TEST_P(Rtl, TwoCommandsAtOnceRunInTurn) {
  for (int n = 0; n < 600; ++n) {
    const auto rig = board({random(), n % 3 * 45U}, n % 5 == 0 ? 40 : 1, 1 << 17);
    Rig model(params_of(interface()), 1 << 17);
    std::array jobs{flat_job({Mode::fp32_to_fp16, Activation::tanh}, 16 << random() % 8),
                    flat_job(add(), 32 << random() % 5)};
    for (std::uint64_t* address : {&jobs[1].x, &jobs[1].y, &jobs[1].out}) *address += 1 << 16;
    if (n % 2 == 1) std::swap(jobs[0], jobs[1]);
    if (n % 8 == 0) jobs[1].x = jobs[0].out;
    jobs[1].restarts_scale = n % 4 < 2;
    for (const Job& job : jobs) model.fill_inputs(random, job);
    rig->bytes = model.bytes;
    for (const Job& job : jobs) {
      rig->start(job);
      rig->platform.advance(random() % 200);
      model.run(job);
    }
    if (n % 7 == 0) rig->platform.advance(1'000'000);
    std::vector<std::uint64_t> seen;
    for (std::uint64_t all = 0; all != 0xA && rig->findings.empty();) {
      const std::uint64_t bits = rig->platform.read(interrupt_register);
      if (bits != 0) seen.push_back(bits);
      all |= bits;
    }
    ASSERT_THAT(rig->findings, IsEmpty()) << n;
    ASSERT_THAT(seen, testing::AnyOf(ElementsAre(0xA),
                                     ElementsAre(jobs[0].interrupt(), jobs[1].interrupt())));
    ASSERT_TRUE(rig->bytes == model.bytes) << n;
    ASSERT_EQ(rig->platform.read(scale_offset), model.platform.read(scale_offset));
  }
}

TEST_P(Rtl, TheScaleMayBeWrittenInAnyCycleAroundTheEnd) {
  const auto rig = board({});
  const Job job = flat_job({}, 64);
  for (std::uint64_t ns = 0; ns < 1000; ns += 5) {
    rig->fill_inputs(random, job);
    rig->start(job);
    rig->platform.advance(ns);
    rig->platform.write(scale_offset, 0);
    rig->platform.finish_next();
    ASSERT_EQ(rig->platform.read(interrupt_register), job.interrupt());
    ASSERT_THAT(rig->findings, IsEmpty()) << ns;
  }
}

TEST_P(Rtl, AnInterruptWaitsForTheReadThatCoversIt) {
  const auto rig = board({});
  for (const Job& job : {flat_job({}, 64), flat_job({}, 64), flat_job(add(), 64)}) {
    rig->start(job);
    rig->platform.finish_next();
  }
  EXPECT_EQ(rig->platform.read(interrupt_register + 4, 4), 0);
  EXPECT_EQ(rig->platform.read(interrupt_register, 4), 0xA);
  EXPECT_EQ(rig->platform.read(interrupt_register), 0);
  EXPECT_THAT(rig->findings, IsEmpty());
}

TEST_P(Rtl, TheProgramSeesWhatItWouldOnTheModel) {
  const auto rig = board({random(), 10});
  Rig model(params_of(interface()));
  for (int n = 0; n < 100; ++n) {
    const Job job = random_job(random, interface(), 1, 3000);
    model.fill_inputs(random, job);
    rig->bytes = model.bytes;
    rig->start(job);
    ASSERT_TRUE(rig->bytes == model.bytes) << "the output appeared early";
    ASSERT_EQ(rig->platform.read(interrupt_register), 0);
    rig->platform.finish_next();
    ASSERT_EQ(rig->platform.read(interrupt_register), model.run(job));
    ASSERT_EQ(rig->platform.read(scale_offset), model.platform.read(scale_offset));
    ASSERT_TRUE(rig->bytes == model.bytes) << job;
  }
  EXPECT_THAT(rig->findings, IsEmpty());
}

TEST_P(Rtl, StallsRepeatWithTheSeed) {
  const auto cycles = [](std::uint64_t seed) {
    const auto rig = board({seed, 30});
    for (int n = 0; n < 3; ++n) rig->run(flat_job(add(), 4096));
    return rig->cycles;
  };
  EXPECT_EQ(cycles(5), cycles(5));
  EXPECT_NE(cycles(5), cycles(6));
}

INSTANTIATE_TEST_SUITE_P(, Rtl,
                         testing::Values(Form{"fp16", Interface::v2, {}},
                                         Form{"int8", Interface::v2_int8, {}},
                                         Form{"narrow", Interface::v2, {64, 4, 4}}),
                         [](const auto& form) { return form.param.name; });

}  // namespace
}  // namespace presil::fpga::test
