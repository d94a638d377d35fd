// Each check on a design fires. The faults are planted between presil's RTL and its pins.
#include <gmock/gmock.h>

#include <cstring>
#include <functional>
#include <utility>

#include "testbench/rtl/fpga_pins.h"
#include "testbench/rtl/rtl_rig.h"

namespace presil::fpga::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

using Change = std::function<void(Pins&)>;

struct Plant {
  Change outputs = [](Pins&) {};
  Change inputs = [](Pins&) {};  // as the design sees them
  std::uint32_t stalls = 0;
};

const Plant* planted = nullptr;
const rtl::Plugin* sound = nullptr;

// Calls `visit` with each member, and the first of that pin's words.
template <typename Visit>
void for_each_pin(Pins& pins, void* ports, Visit visit) {
  static const rtl::PinList list = rtl::PinList::from_text(sound->own_ports->pins);
  const auto word_of = [](const char* name) {
    return std::ranges::find(list.all(), name, &rtl::Pin::name)->first_word;
  };
#define PRESIL_VISIT(name, type)                         \
  static const std::size_t name##_word = word_of(#name); \
  visit(pins.name, static_cast<std::uint64_t*>(ports) + name##_word);
  PRESIL_RTL_INPUTS(PRESIL_VISIT)
  PRESIL_RTL_OUTPUTS(PRESIL_VISIT)
}

Pins pins_in(void* ports) {
  Pins pins;
  for_each_pin(pins, ports, [](auto& pin, auto* words) { std::memcpy(&pin, words, sizeof pin); });
  return pins;
}

void put(Pins pins, void* ports) {
  for_each_pin(pins, ports, [](auto& pin, auto* words) { std::memcpy(words, &pin, sizeof pin); });
}

const char* faulty_cycle(void* design, void* ports) {
  const Pins driven = pins_in(ports);
  Pins seen = driven;
  planted->inputs(seen);
  put(seen, ports);
  const char* why = sound->cycle(design, ports);
  Pins after = pins_in(ports);
#define PRESIL_KEEP_INPUT(name, type) after.name = driven.name;
  PRESIL_RTL_INPUTS(PRESIL_KEEP_INPUT)
  planted->outputs(after);
  put(after, ports);
  return why;
}

// 0.5 x + y, for 40 rows of 3 x 7 at a pitch of 32, with x = 3 and y = 1.
Job sample_job() {
  Job job = flat_job({Mode::add_fp16, Activation::none, 0, 0x3800, 0x3C00}, 40 * 32);
  job.rows = {21, 32, 40};
  return job;
}

template <typename CoreType = rtl::LockstepCore>
std::vector<std::string> findings_with(const Plant& plant) {
  const Plant fresh = plant;  // NOLINT(performance-*): the changes keep state
  planted = &fresh;
  sound = &design("fp16");
  rtl::Plugin faulty = *sound;
  faulty.cycle = faulty_cycle;
  RtlRig<CoreType> rig(faulty, params_of(Interface::v2), {1, plant.stalls});
  const Job job = sample_job();
  for (std::size_t i = 0; i < job.elements(); ++i) {
    rig.at(job.x + 2 * i, 2)[1] = std::byte{0x42};
    rig.at(job.y + 2 * i, 2)[1] = std::byte{0x3C};
  }
  rig.run(job);
  rig.platform.read(interrupt_register);
  planted = nullptr;
  EXPECT_EQ(rig.at(job.out + 2 * 56, 2)[1], std::byte{0}) << "a stray write reached memory";
  return rig.findings;
}

auto only(const std::string& kind, const std::string& words) {
  return ElementsAre(AllOf(StartsWith(kind + ":"), HasSubstr(words)));
}

// Changes the write beat with that index, where memory does not stall.
Change on_beat(int index, const Change& change) {
  return [=, beat = 0](Pins& p) mutable {
    if (p.rst_ni != 0 && p.m_axi_wvalid != 0 && beat++ == index) change(p);
  };
}

TEST(RtlFindings, ASoundDesignHasNone) {
  EXPECT_THAT(findings_with({}), IsEmpty());
  EXPECT_THAT(findings_with({.stalls = 60}), IsEmpty());
}

TEST(RtlFindings, AWrongElementIsShownWithItsInputs) {
  EXPECT_THAT(
      findings_with({on_beat(9, [](Pins& p) { p.m_axi_wdata[4] ^= 1; })}),
      ElementsAre(testing::MatchesRegex(
          "mismatch: operation 1 .ew_add: fp16 add.: 1 of 840 elements differ; the first is "
          "element "
          "52 .h=2, w=1, c=3., written in cycle [0-9]+ .[0-9]+ ns.\n"
          "  inputs: x = 0x4200 .3., y = 0x3c00 .1., const0 = 0x3800 .0.5., const1 = 0x3c00 .1.\n"
          "  RTL:    0x4101 .2.50195.\n"
          "  model:  0x4100 .2.5.")));
}

TEST(RtlFindings, StrayAndMissingWrites) {
  const Plant padding{on_beat(7, [](Pins& p) { p.m_axi_wstrb = 3; })};
  EXPECT_THAT(findings_with(padding), only("mismatch", "in the padding after row 1"));
  EXPECT_THAT(findings_with<rtl::RtlCore>(padding), only("out-of-bounds", "2 stray bytes"));
  EXPECT_THAT(findings_with({on_beat(4, [](Pins& p) { p.m_axi_wstrb = 0xFFF7; })}),
              only("mismatch", "did not write element 22 (h=1, w=0, c=1)"));
  EXPECT_THAT(findings_with({[](Pins& p) { p.m_axi_awaddr += 0x10000; }}),
              Contains(HasSubstr("bytes past the output's end")));
}

TEST(RtlFindings, WhatNeedsNoModelIsFoundWithoutIt) {
  const auto alone = findings_with<rtl::RtlCore>;
  EXPECT_THAT(alone({}), IsEmpty());
  EXPECT_THAT(alone({[](Pins& p) { p.m_axi_wstrb = 0; }}),
              only("protocol", "1680 bytes of the output not written"));
  EXPECT_THAT(alone({[](Pins& p) { p.m_axi_araddr += 0x8000; }}),
              only("out-of-bounds", "read from 0x20008000"));
  EXPECT_THAT(alone({[](Pins& p) { p.s_axi_rdata <<= 1; }}),
              only("protocol", "is 0x10, but this engine's bit is 0x8"));
}

// As when another process sets up its next operation.
TEST(RtlFindings, NoneForARestartOfTheScaleInAnyCycleOfAnOperation) {
  const Params params = params_of(Interface::v2);
  const Job job = flat_job({}, 40);
  Random random(1);
  for (std::uint64_t ns = 0; ns < 1000; ns += params.period_ps() / 1000) {
    RtlRig<> rig(design("fp16"), params, {});
    rig.fill_inputs(random, job);
    rig.start(job);
    rig.platform.advance(ns);
    rig.platform.write(offset_of("SCALE_PARAMETER"), 0);
    rig.platform.finish_next();
    ASSERT_THAT(rig.findings, IsEmpty()) << ns;
  }
}

TEST(RtlFindings, AWrongScaleOrInterrupt) {
  const auto reading = [](std::uint32_t offset, const std::function<void(Long&)>& change) {
    std::uint32_t address = 0;
    return findings_with({[&](Pins& p) {
      if (p.s_axi_arvalid != 0) address = p.s_axi_araddr;
      if (address == offset) change(p.s_axi_rdata);
    }});
  };
  EXPECT_THAT(reading(0x080, [](auto& data) { data ^= 1; }), only("mismatch", "the scale differs"));
  EXPECT_THAT(reading(0, [](auto& data) { data <<= 1; }),
              only("mismatch", "0x10 in the RTL and 0x8 in the model"));
  EXPECT_THAT(reading(0, [](auto& data) { data = 8; }), only("final protocol", "did not clear"));
  EXPECT_THAT(findings_with({[was_high = false](Pins& p) mutable {
                was_high |= p.rst_ni != 0 && p.irq_o != 0;
                p.irq_o = was_high ? 1 : 0;
              }}),
              only("final protocol", "a read did not clear the interrupt"));
}

TEST(RtlFindings, BrokenBusRules) {
  // Acts in the cycle after each one in which `valid` waited for `ready`.
  const auto in_stall = [](Small Pins::* valid, Small Pins::* ready, const Change& change) {
    return Plant{.outputs =
                     [=, waited = false](Pins& p) mutable {
                       if (std::exchange(waited, p.rst_ni != 0 && p.*valid > p.*ready)) change(p);
                     },
                 .stalls = 60};
  };
  const auto ar = [&](const Change& c) {
    return in_stall(&Pins::m_axi_arvalid, &Pins::m_axi_arready, c);
  };
  const auto aw = [&](const Change& c) {
    return in_stall(&Pins::m_axi_awvalid, &Pins::m_axi_awready, c);
  };
  const auto w = [&](const Change& c) {
    return in_stall(&Pins::m_axi_wvalid, &Pins::m_axi_wready, c);
  };
  const auto b = [&](const Change& c) {
    return in_stall(&Pins::s_axi_bvalid, &Pins::s_axi_bready, c);
  };
  const auto r = [&](const Change& c) {
    return in_stall(&Pins::s_axi_rvalid, &Pins::s_axi_rready, c);
  };
  const std::vector<std::pair<Plant, std::string>> cases{
      {ar([](Pins& p) { p.m_axi_arvalid = 0; }), "m_axi_arvalid fell before m_axi_arready"},
      {ar([](Pins& p) { p.m_axi_arid ^= 1; }), "m_axi_arid changed while m_axi_arvalid"},
      {aw([](Pins& p) { p.m_axi_awvalid = 0; }), "m_axi_awvalid fell"},
      {aw([](Pins& p) { p.m_axi_awaddr += 16; }), "changed while m_axi_awvalid"},
      {w([](Pins& p) { p.m_axi_wvalid = 0; }), "m_axi_wvalid fell"},
      {w([](Pins& p) { p.m_axi_wdata[15] ^= 1; }), " in byte 15"},
      {b([](Pins& p) { p.s_axi_bvalid = 0; }), "s_axi_bvalid fell"},
      {r([](Pins& p) { p.s_axi_rdata ^= 1; }), "changed while s_axi_rvalid"},
      {{[](Pins& p) { p.m_axi_araddr += 0xFF0; }}, "crosses a 4 KiB boundary"},
      {{[](Pins& p) { p.m_axi_awsize = 5; }}, "m_axi_awsize asks for 32 bytes"},
      {{[](Pins& p) { p.m_axi_arburst = 3; }}, "reserved"},
      {{on_beat(3, [](Pins& p) { p.m_axi_wlast = 1; })}, "m_axi_wlast is high on beat 4 of 16"},
      {{[](Pins& p) { p.m_axi_wlast = 0; }}, "m_axi_wlast is low on beat 16 of 16"},
      {{[](Pins& p) { p.m_axi_awaddr += 2; }}, "has only lanes 0xfffc"},
      {{[](Pins& p) { p.m_axi_wvalid = 1; }}, "m_axi_wvalid is high at the end of reset"},
      {{[](Pins& p) { p.s_axi_bvalid |= p.s_axi_awvalid; }}, "s_axi_bvalid is high before"},
      {{[](Pins& p) { p.s_axi_rvalid |= p.s_axi_arvalid; }}, "s_axi_rvalid is high before"},
      {{[](Pins& p) { p.s_axi_bresp = 2; }},
       "a write to SCALE_PARAMETER (0x080) got the response SLVERR"},
      {{[](Pins& p) { p.irq_o |= p.m_axi_wvalid; }}, "irq_o rose in the middle"},
      {{[](Pins& p) { p.irq_o = p.s_axi_bvalid; }}, "irq_o rose while no operation is running"},
      {{[](Pins& p) { p.irq_o = 1; }}, "irq_o is high at the end of reset"},
      {{[](Pins& p) { p.m_axi_arvalid = p.s_axi_awvalid, p.m_axi_araddr = 0; }},
       "no operation is running"},
  };
  for (const auto& [plant, words] : cases) {
    EXPECT_THAT(findings_with(plant), only("final protocol", words));
  }
}

TEST(RtlFindings, AHangNamesTheStalledChannel) {
  const auto low = [](Small Pins::* pin) { return Change([=](Pins& p) { p.*pin = 0; }); };
  const std::vector<std::pair<Plant, std::string>> cases{
      {{low(&Pins::m_axi_arvalid)}, "m_axi_arvalid and m_axi_awvalid stay low, with 0 of 3360"},
      {{low(&Pins::m_axi_rready), low(&Pins::m_axi_rvalid)}, "stalled on channel R"},
      {{low(&Pins::m_axi_awvalid)}, "stalled on channel AW"},
      {{low(&Pins::m_axi_wvalid)}, "stalled on channel W"},
      {{low(&Pins::m_axi_bready), low(&Pins::m_axi_bvalid)}, "stalled on channel B"},
      {{low(&Pins::irq_o)}, "irq_o stays low"},
      {{low(&Pins::s_axi_awready), low(&Pins::s_axi_awvalid)}, "s_axi_awready stayed low"},
      {{low(&Pins::s_axi_bvalid)}, "s_axi_bvalid stayed low"},
      {{low(&Pins::s_axi_arready), low(&Pins::s_axi_arvalid)}, "s_axi_arready stayed low"},
      {{low(&Pins::s_axi_rvalid)}, "s_axi_rvalid stayed low"},
      {{[on = false](Pins& p) mutable { p.m_axi_arvalid = (on |= p.rst_ni & p.m_axi_arvalid); },
        low(&Pins::m_axi_rvalid)},
       "does not stop"},
  };
  for (const auto& [plant, words] : cases) {
    EXPECT_THAT(findings_with(plant), only("final hang", words));
  }
}

TEST(RtlFindings, AWildLengthIsRefusedAtOnce) {
  RtlRig<> rig(design("fp16"), params_of(Interface::v2), {});
  rig.run({.rows = {1 << 30, 1 << 30, 1}});
  EXPECT_THAT(rig.findings, only("final out-of-bounds", "does not fit in memory"));
}

}  // namespace
}  // namespace presil::fpga::test
