// Bugs that show only if the design lives through the program's own time and accesses.
#include <gmock/gmock.h>

#include "testbench/rtl/own_rtl.h"

namespace presil::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class PlantedBug : public OwnRtl {
 protected:
  // The driver's case must be fine on presil's own RTL.
  test::Run run_case(const Words& words, const char* engine = "rtl") {
    Words program{built("tests/timed_cases")};
    program.insert(program.end(), words.begin(), words.end());
    const test::Run sound = run({"--board", "v2", "--engine", engine}, program);
    EXPECT_EQ(sound.status, 0) << sound;
    return run({"--board", "v2", "--engine", engine, "--rtl", library}, program);
  }

  void add_to_register_block(const std::string& code) {
    edit("fpga/register_block.sv", "  function automatic", code + "\n  function automatic");
  }

  void must_build() {
    const Output made = build();
    ASSERT_EQ(made.status, 0) << made;
  }
};

// 50,000 cycles are 250 us, and 500,000 are 2.5 ms.
TEST_F(PlantedBug, ThatShowsWhileTheDriverSleeps) {
  add_to_register_block(
      "int idle_q;\n"
      "always_ff @(posedge clk_i) idle_q <= !rst_ni || write_ready_o ? 0 : idle_q + 1;");
  edit("fpga/register_block.sv", "if (!rst_ni) begin\n      stored_q",
       "if (!rst_ni || idle_q == 50000) begin\n      stored_q");
  edit("fpga/register_block.sv", "if (add_done_i)", "if (add_done_i || idle_q == 500000)");
  must_build();
  EXPECT_EQ(run_case({"sleeps", "249"}).status, 0);
  const test::Run decayed = run_case({"sleeps", "251"});
  EXPECT_THAT(decayed.err, HasSubstr("not true: driver[0x408] == 0x1234"));
  EXPECT_THAT(decayed.kinds(), IsEmpty());
  const test::Run raised = run_case({"sleeps", "3000"});
  ASSERT_THAT(raised.kinds(), ElementsAre("protocol"));
  EXPECT_THAT(raised.findings[0].message, HasSubstr("irq_o rose while no operation is running"));
}

TEST_F(PlantedBug, ThatAPollBringsOut) {
  add_to_register_block(
      "logic adding_q, stuck_q;\n"
      "always_ff @(posedge clk_i) begin\n"
      "  adding_q <= rst_ni & (add_command_o | adding_q & !add_done_i);\n"
      "  stuck_q <= rst_ni & (stuck_q | adding_q & ar_valid_i);\n"
      "end");
  edit("fpga/register_block.sv", "= !r_valid_o;", "= !r_valid_o & !adding_q & !stuck_q;");
  edit("fpga/register_block.sv", "if (bypass_done_i)", "if (bypass_done_i & !read)");
  must_build();
  const test::Run lost = run_case({"polls_bypasses"});
  ASSERT_THAT(lost.kinds(), ElementsAre("hang"));
  EXPECT_THAT(lost.findings[0].message,
              HasSubstr("all the output is written, but irq_o stays low"));
  const test::Run stuck = run_case({"polls_an_add"});
  ASSERT_THAT(stuck.kinds(), ElementsAre("hang"));
  EXPECT_THAT(stuck.findings[0].message,
              AllOf(HasSubstr("a read of INTERRUPT"), HasSubstr("s_axi_arready stayed low")));
}

TEST_F(PlantedBug, ThatAWriteDuringAnOperationBringsOut) {
  edit("fpga/sequencer.sv", "<= add_command_i |", "<= add_command_i & state_q == Idle |");
  edit("fpga/fpga_top.sv", ".type_i(job.activation)",
       ".type_i(activation_e'(registers.activation.type_[2:0]))");
  must_build();
  EXPECT_EQ(run_case({"polls_an_add"}, "lockstep").status, 0);
  const test::Run dropped = run_case({"commands_both_engines"});
  ASSERT_THAT(dropped.kinds(), ElementsAre("hang"));
  EXPECT_THAT(dropped.findings[0].message, HasSubstr("operation 2 (ew_add"));
  EXPECT_THAT(run_case({"sets_up_the_next_activation"}, "lockstep").kinds(),
              ElementsAre("mismatch"));
}

// The design does each job twice, so in place it adds y twice: 1 + 2 + 2.
TEST_F(PlantedBug, ThatReadsItsOwnWrites) {
  edit("fpga/sequencer.sv", "  assign start_o ",
       "  logic again_q;\n"
       "  always_ff @(posedge clk_i) again_q <= rst_ni & (again_q ^ scaled_i);\n"
       "  assign start_o ");
  edit("fpga/sequencer.sv", "scaled_i & is_add_q", "scaled_i & is_add_q & again_q");
  edit("fpga/sequencer.sv", "if (scaled_i) state_q <= Idle",
       "if (scaled_i) state_q <= again_q ? Idle : Start");
  must_build();
  EXPECT_EQ(run_case({"polls_an_add"}, "lockstep").status, 0);
  const test::Run twice = run_case({"adds_in_place"}, "lockstep");
  ASSERT_THAT(twice.kinds(), ElementsAre("mismatch"));
  EXPECT_THAT(twice.findings[0].message,
              AllOf(HasSubstr("RTL:    0x4500 (5)"), HasSubstr("model:  0x4200 (3)")));
  EXPECT_THAT(twice.err, HasSubstr("not true: x.holds(three)"));
}

// Clocking through it would take about a minute.
TEST(SettledRtl, SkipsASleep) {
  const test::Run result = run({"--board", "v2", "--engine", "rtl", "--time-limit", "15"},
                               {built("tests/timed_cases"), "sleeps", "999999"});
  EXPECT_EQ(result.status, 0) << result;
}

}  // namespace
}  // namespace presil::test
