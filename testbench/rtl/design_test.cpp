// What presil learns about a design: its ports, and whether its code is running.
#include <gmock/gmock.h>

#include "sim/rtl/build/netlist.h"
#include "testbench/rtl/rtl_rig.h"

namespace presil::fpga::test {
namespace {

TEST(RtlNetlist, GivesTheWidthOfEachKindOfPackedPort) {
  const presil::test::Scratch scratch;
  scratch.write("top.sv", R"(
      typedef struct packed { logic [3:0] a; logic b; } pair_t;
      typedef enum logic [2:0] {A, B} state_e;
      typedef union packed { pair_t pair; logic [4:0] bits; } either_t;
      module top #(parameter W = 8) (
          input clk, input pair_t pair, input state_e state, input either_t either,
          output logic [1:0][W-1:0] rows, inout wire [0:6] rising, input pair_t [2:-1] pairs,
          input int number, input real level, input logic unpacked [2]);
        function logic same(input logic argument); return argument; endfunction
      endmodule)");
  const Output output = capture(
      {.argv = {"verilator", "--xml-only", "--xml-output", "top.xml", "-Wno-fatal", "top.sv"},
       .directory = scratch.path()});
  ASSERT_EQ(output.status, 0) << output;

  const rtl::TopModule top = rtl::read_top_module(scratch.path("top.xml"));
  std::vector<std::string> ports;
  ports.reserve(top.ports.size());
  for (const auto& [name, port] : top.ports) {
    ports.push_back(port.direction + " " + name + " " + std::to_string(port.bits));
  }
  EXPECT_EQ(top.name, "top");
  EXPECT_THAT(ports, testing::UnorderedElementsAre(
                         "input clk 1", "input pair 5", "input state 3", "input either 5",
                         "output rows 16", "inout rising 7", "input pairs 20", "input number 32",
                         "input level 0", "input unpacked 0"));
}

TEST(RtlDesign, IsNamedOnlyWhileItsCodeRuns) {
  rtl::Plugin plugin = design("fp16");
  plugin.cycle = [](void* /*design*/, void* /*pins*/) { return rtl::running_design(); };
  rtl::Design instance(plugin, 1, 1000);
  std::uint64_t pins = 0;
  EXPECT_THAT(instance.cycle(pins), testing::EndsWith("/rtl-fp16.so"));
  EXPECT_EQ(rtl::running_design(), nullptr);
}

}  // namespace
}  // namespace presil::fpga::test
