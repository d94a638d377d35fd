// The board through its registers: results, time, and the checks on each access.
#include <gmock/gmock.h>

#include <cstring>

#include "testbench/models/fpga/expected.h"
#include "testbench/models/fpga/rig.h"

namespace presil::fpga::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

const Function add{Mode::add_fp16, Activation::none, 0, 0x3C00, 0x3C00};
const Function copy{Mode::fp16_to_fp16};

auto one_finding(const std::string& kind, const std::string& words) {
  return ElementsAre(AllOf(StartsWith(kind + ":"), HasSubstr(words)));
}

void fill(Rig& rig, std::uint64_t address, std::size_t count, std::uint16_t bits) {
  for (std::size_t i = 0; i < count; ++i) std::memcpy(rig.at(address + 2 * i, 2).data(), &bits, 2);
}

TEST(Platform, RandomOperationsGiveTheOraclesBytesAndScale) {
  for (const Interface interface : {Interface::v1, Interface::v2_int8}) {
    Random random(7);
    Rig rig(params_of(interface), memory_for(2000));
    for (int n = 0; n < 400; ++n) {
      Job job = random_job(random, interface, 1, 2000);
      job.restarts_scale = true;
      if (job.function.activation > Activation::leaky_relu) continue;
      rig.fill_inputs(random, job);
      const oracle::Expected expected = oracle::expected_of(job, rig.bytes);
      ASSERT_EQ(rig.run(job), job.interrupt()) << job;
      ASSERT_TRUE(std::ranges::equal(rig.bytes, expected.memory)) << job;
      ASSERT_EQ(rig.platform.read(scale_offset), expected.scale);
    }
    EXPECT_THAT(rig.findings, IsEmpty());
  }
}

TEST(Platform, OutputAndInterruptAppearTogetherAtTheEnd) {
  Rig rig(params_of(Interface::v2));
  const Job job = flat_job(add, 8000);
  fill(rig, job.x, 8000, 0x3C00);
  rig.start(job);
  const std::uint64_t began = rig.platform.now_ns();
  ASSERT_EQ(rig.started.size(), 1);
  EXPECT_EQ(rig.started[0].inputs()[1].address, job.y);
  while (rig.platform.read(interrupt_register) == 0) {
    ASSERT_TRUE(rig.platform.busy());
    ASSERT_EQ(rig.at(job.out, 2)[1], std::byte{0});
  }
  EXPECT_EQ(rig.at(job.out, 2)[1], std::byte{0x3C});
  EXPECT_FALSE(rig.platform.busy());
  EXPECT_EQ((rig.platform.now_ns() - began) / 100, (rig.cycles.at(0) * 5 + 99) / 100);
  EXPECT_EQ(rig.platform.read(interrupt_register), 0);
}

TEST(Platform, ANarrowReadClearsOnlyWhatItCovers) {
  Rig rig(params_of(Interface::v2));
  rig.start(flat_job(copy, 0));
  rig.platform.advance(~0ULL);
  EXPECT_EQ(rig.platform.read(4, 4), 0);
  EXPECT_EQ(rig.platform.read(0, 1), 2);
  EXPECT_EQ(rig.platform.read(0, 4), 0);
}

TEST(Platform, TheMaximumRunsOnUntilTheScaleIsWritten) {
  Rig rig(params_of(Interface::v2));
  Job job = flat_job(copy, 16);
  const auto scale_after = [&](std::uint16_t bits, bool restart) {
    fill(rig, job.x, 16, bits);
    job.restarts_scale = restart;
    rig.run(job);
    return rig.platform.read(scale_offset);
  };
  EXPECT_EQ(scale_after(0xD7F0, true), 0x3F80'0000'3F80'0000);  // -127
  EXPECT_EQ(scale_after(0x3C00, false), 0x3F80'0000'3F80'0000);
  EXPECT_EQ(scale_after(0x7E00, true), 0x7F80'0000);
}

TEST(Platform, TimeFollowsTheBusAndTheLatency) {
  const auto cycles = [](const Function& function, std::uint32_t bits, std::uint32_t extra) {
    Params params = params_of(Interface::v2);
    params.dma.bus_bits = bits;
    Rig rig(params, 8 << 20);
    rig.platform.set_extra_memory_latency(extra);
    rig.run(flat_job(function, 1 << 20));
    return static_cast<double>(rig.cycles.at(0));
  };
  EXPECT_NEAR(cycles(copy, 128, 0), 131072, 200);
  EXPECT_NEAR(cycles(copy, 64, 0), 262144, 200);
  EXPECT_NEAR(cycles(add, 128, 0), 262144, 200);  // two inputs on one read channel
  EXPECT_NEAR(cycles({Mode::fp16_to_fp32}, 128, 0), 262144, 200);
  // Eight bursts of 16 beats cover 128 cycles of each round trip.
  EXPECT_NEAR(cycles(copy, 128, 2000) / (131072.0 * 2040 / 128), 1.05, 0.05);
}

TEST(Platform, TwoEnginesTakeTurnsOnMemory) {
  Rig rig(params_of(Interface::v2));
  rig.start(flat_job(copy, 80'000));
  const std::uint64_t began = rig.platform.now_ns();
  rig.start(flat_job(add, 80'000));
  rig.platform.finish_next();
  EXPECT_EQ(rig.platform.read(interrupt_register), 2);
  rig.platform.finish_next();
  EXPECT_EQ(rig.platform.now_ns() - began, 5 * (rig.cycles.at(0) + rig.cycles.at(1)));
  EXPECT_EQ(rig.platform.read(interrupt_register), 8);
  EXPECT_THAT(rig.findings, IsEmpty());
}

TEST(Platform, BoardsInOneProcessAreIndependentAndRepeatable) {
  Rig first(params_of(Interface::v2));
  Rig second(params_of(Interface::v2));
  Random random(8);
  for (int n = 0; n < 100; ++n) {
    const Job job = random_job(random, Interface::v2, 1, 30'000);
    first.start(job);
    second.run(job);
    first.platform.finish_next();
    first.platform.read(interrupt_register);
  }
  EXPECT_EQ(first.cycles, second.cycles);
  EXPECT_EQ(first.platform.now_ns(), second.platform.now_ns());
}

TEST(Platform, AnOperandOutsideMemoryIsABusError) {
  Rig rig(params_of(Interface::v2));
  Job job = flat_job(copy, 16);
  job.x = 0;
  EXPECT_EQ(rig.run(job), 2);
  EXPECT_EQ(rig.platform.read(status_register), 0x1'0000'0001);
  job = flat_job(copy, 16);
  job.out = memory_base + rig.bytes.size() - 32;
  rig.run(job);
  EXPECT_EQ(rig.bus_errors, 1);
  job.out += 2;
  rig.run(job);
  EXPECT_EQ(rig.bus_errors, 2);
}

TEST(Platform, MemoryMayStartToRefuseWhileAnOperationRuns) {
  Rig rig(params_of(Interface::v2));
  const Job job = flat_job(copy, 80'000);
  rig.start(job);
  rig.platform.advance(1000);
  rig.refused = job.out;
  rig.platform.forget(job.out, job.out_bytes());
  rig.platform.finish_next();
  EXPECT_EQ(rig.bus_errors, 1);
}

TEST(Platform, MemoryReachesPastTheRegisters) {
  struct HighRig : Rig {
    using Rig::Rig;
    std::span<std::byte> resolve(std::uint64_t address) override {
      return Rig::resolve(address - accelerator_base + memory_base);
    }
  } rig(params_of(Interface::v2));
  Job job = flat_job(copy, 1);
  job.x = accelerator_base;
  job.out = accelerator_base + 2;
  rig.bytes[0] = std::byte{7};
  rig.run(job);
  EXPECT_EQ(rig.bytes[2], std::byte{7});
}

TEST(Platform, APeekTakesNoTimeAndLeavesTheInterruptRaised) {
  Rig rig(params_of(Interface::v2));
  rig.start(flat_job(copy, 16));
  EXPECT_FALSE(rig.platform.interrupt_line());
  rig.platform.finish_next();
  const std::uint64_t before = rig.platform.now_ps();
  EXPECT_EQ(rig.platform.peek(interrupt_register), 2);
  EXPECT_EQ(rig.platform.peek(0x41C), 16);
  EXPECT_EQ(rig.platform.peek(0x420), std::nullopt);
  EXPECT_EQ(rig.platform.peek(0x1000), std::nullopt);
  EXPECT_EQ(rig.platform.now_ps(), before);
  EXPECT_TRUE(rig.platform.interrupt_line());
  EXPECT_EQ(rig.platform.read(interrupt_register), 2);
  EXPECT_FALSE(rig.platform.interrupt_line());
  EXPECT_THAT(rig.findings, IsEmpty());
}

TEST(Platform, WhatACoreThrowsReachesTheCallerAndNotSystemC) {
  struct ThrowingCore : ModelCore {
    using ModelCore::ModelCore;
    std::uint64_t start(const Operation& operation, MemoryPort& memory) override {
      if (operation.number == 1) throw std::runtime_error("broken");
      if (operation.number == 2) throw FinalFinding({.kind = Kind::hang, .message = "stuck"});
      return ModelCore::start(operation, memory);
    }
  };
  Rig rig(params_of(Interface::v2), 1 << 20, std::make_unique<ThrowingCore>(Params()));
  const Job job = flat_job(copy, 16);
  EXPECT_THROW(rig.start(job), std::runtime_error);
  rig.run(job);
  EXPECT_THAT(rig.findings, one_finding("final hang", "stuck"));
  rig.run(job);
  EXPECT_EQ(rig.cycles.size(), 3);
  EXPECT_EQ(rig.bus_errors, 2);
}

TEST(Platform, AnObserverMayThrow) {
  struct ThrowingRig : Rig {
    using Rig::Rig;
    void on_start(const Operation& /*operation*/) override { throw std::runtime_error("no"); }
  } rig(params_of(Interface::v2));
  EXPECT_THROW(rig.start(flat_job(copy, 16)), std::runtime_error);
  rig.platform.advance(10'000);
  EXPECT_EQ(rig.platform.read(interrupt_register), 2);
}

TEST(Platform, WritingToARunningEngineWaitsForIt) {
  Rig rig(params_of(Interface::v2));
  const Job job = flat_job(copy, 80'000);
  rig.start(job);
  rig.platform.write(0x408, job.x);
  EXPECT_THAT(rig.findings, IsEmpty());
  rig.platform.write(0x408, job.x + 2);
  EXPECT_THAT(rig.findings, one_finding("busy", "CONVERT_SRC_ADDR"));
  EXPECT_FALSE(rig.platform.busy());
}

TEST(Platform, BadAccessesAreFindings) {
  Rig rig(params_of(Interface::v2));
  const auto taken = [&] { return std::exchange(rig.findings, {}); };
  EXPECT_EQ(rig.platform.read(0x420), 0);
  EXPECT_THAT(taken(), one_finding("bad-register", "0x420"));
  rig.platform.write(interrupt_register, 2);
  EXPECT_THAT(taken(), one_finding("bad-register", "read-only"));
  EXPECT_EQ(rig.platform.read(interrupt_register), 0);
  rig.platform.write(0x408, 0x1111'2222'3333'4444);
  rig.platform.write(0x40C, 0xABCD, 2);
  EXPECT_THAT(taken(), one_finding("bad-register", "16-bit write"));
  EXPECT_EQ(rig.platform.read(0x408), 0x1111'ABCD'3333'4444);
}

TEST(Platform, EnginesThatAreNotModelledAreNamedAtTheirCommand) {
  const auto after = [](Interface interface, std::uint32_t command, std::uint64_t value) {
    Rig rig(params_of(interface));
    rig.platform.write(command + 8, 1);
    rig.platform.write(command, value);
    return rig.findings;
  };
  const std::string kind = "final unsupported";
  EXPECT_THAT(after(Interface::v1, 0x600, 0), one_finding(kind, "the resize engine"));
  EXPECT_THAT(after(Interface::v2_int8, 0xE00, 0), one_finding(kind, "depthwise"));
  EXPECT_THAT(after(Interface::v2_int8, 0x800, 1), one_finding(kind, "depthwise"));
}

TEST(Platform, InvalidCommandsNameTheField) {
  const auto with = [](Interface interface, const Function& f, RegisterWrite change) {
    Rig rig(params_of(interface));
    for (const RegisterWrite& write : writes_of(flat_job(f, 64), interface)) {
      rig.platform.write(write.offset, write.offset == change.offset ? change.value : write.value);
    }
    EXPECT_THAT(rig.started, IsEmpty());
    return rig.findings;
  };
  using enum Interface;
  const std::string kind = "final bad-register";
  const Function softmax{Mode::fp16_to_fp16, Activation::softmax};
  EXPECT_THAT(with(v2, copy, {0x400, 5}), one_finding(kind, "CONVERT_CMD.mode"));
  EXPECT_THAT(with(v2, copy, {0x090, ~0ULL}), one_finding(kind, "ACTIVATION.type"));
  EXPECT_THAT(with(v2, softmax, {0x418, 63}), one_finding(kind, "pairs"));
  EXPECT_THAT(with(v2, add, {0xF20, 65}), one_finding(kind, "is 65, but it must be 64"));
  EXPECT_THAT(with(v2, add, {0xF38, 48}), one_finding(kind, "at least 64"));
  EXPECT_THAT(with(v2_int8, copy, {0x420, 48}), one_finding(kind, "CONVERT_WR_LENGTH"));
  EXPECT_THAT(with(v2_int8, {Mode::add_int8}, {0x828, 16}), one_finding(kind, "POOLING_CHANNELS"));
  EXPECT_THAT(with(v2, copy, {0x408, 1ULL << 46}), one_finding("final bad-address", "32 bits"));
  EXPECT_THAT(with(v2, copy, {0x418, 1U << 31}), one_finding("final out-of-bounds", "32 bits"));
}

TEST(Platform, DescribesAnAccessInTheMapsWords) {
  EXPECT_EQ(describe_register(Interface::v2, 0x400, 2),
            "CONVERT_CMD (0x400) = 0x2 {mode=fp32>fp16}");
  EXPECT_EQ(describe_register(Interface::v2, 0xF28, 0x3C00'0000'C100),
            "EW_COEFFICIENT (0xf28) = 0x3c000000c100 {const0=1, const1=-2.5}");
  EXPECT_EQ(describe_register(Interface::v2, 0x608, 1), "0x608 (the resize engine) = 0x1");
}

}  // namespace
}  // namespace presil::fpga::test
