// A user's SystemC model in a device's place, and in lockstep with its RTL.
#include <csignal>

#include "testbench/board/soc/summer_board.h"

namespace presil::test {
namespace {

using testing::Contains;
using testing::ContainsRegex;
using SocModel = SummerBoard;
using SocLockstep = SummerBoard;

const Words lockstep{"--engine", "lockstep"};

TEST_F(SocModel, ServesEachDriverHoweverItPassesTime) {
  for (const std::string& model : model_styles) {
    use_model(model);
    for (const std::string& driver : driver_styles) {
      EXPECT_TRUE(is_right(drive(driver, {}))) << model << " under " << driver;
    }
  }
}

TEST_F(SocModel, HasItsTrafficInTheReport) {
  const test::Run run = drive("interrupt", {});
  EXPECT_THAT(run.report, HasSubstr(R"("engine":"model")"));
  // Six jobs of 40 words.
  EXPECT_THAT(run.report, ContainsRegex(R"("summer.memory"[^}]*"bytes_read":960,)"));
}

TEST_F(SocModel, GetsTheChecksOfSyncsAndAddresses) {
  const std::string board = scratch.path("scaler.toml");
  const Output init =
      presil({"init", "--model", built("examples/libscaler_model.so"), "-o", board});
  EXPECT_THAT(init.out, HasSubstr("targets:    registers (32 bits)")) << init;
  for (const auto& [name, kind] : {std::pair{"no_sync_for_device", "missing-flush"},
                                   {"no_sync_for_cpu", "missing-invalidate"},
                                   {"virtual_address", "bad-address"},
                                   {"error_response", "bad-register"},
                                   {"waits_for_idle_device", "hang"},
                                   {"polls_idle_device", "hang"}}) {
    EXPECT_THAT(run_on_soc({built("tests/soc_cases"), name}, {}, board).kinds(), Contains(kind))
        << name;
  }
}

TEST_F(SocModel, EachOfItsFailuresIsNamed) {
  const std::vector<std::pair<std::string, std::string>> failures{
      {"throws_at_once", "board.toml:4: summer: the constructor of .* throws: no licence"},
      {"reports",
       "the model of summer stopped in cycle [0-9]+: .*summer_model.cpp:[0-9]+: summer: "
       "the queue is broken"},
      {"unbound", "board.toml:4: the model of summer cannot be elaborated: .*summer.number"},
      {"stops", "stopped in cycle [0-9]+: sc_stop"},
      {"crashes", "crash: .*libsummer_model.so crashes.*summer_model.cpp"},
      {"never_answers", "write at summer.registers.0x0 never ends: b_transport does not return"},
      {"forgets_response", "is answered with TLM_INCOMPLETE_RESPONSE"}};
  for (const auto& [style, message] : failures) {
    use_model(style);
    const test::Run run = drive("interrupt", {});
    EXPECT_NE(run.status, 0) << style;
    EXPECT_THAT(run.err, ContainsRegex(message));
  }
}

TEST_F(SocModel, OneThatNeverWaitsIsNamedWhenTheRunIsEnded) {
  use_model("spins");
  const Words run{built("bin/presil"),          "run", "--board", "board.toml", "--",
                  built("tests/summer_driver"), "poll"};
  const Output output = capture({Words{"timeout", "--preserve-status", "-k", "60", "1"} + run});
  EXPECT_EQ(output.status, 128 + SIGTERM);
  EXPECT_THAT(output.err, ContainsRegex("libsummer_model.so was still running.*summer_model.cpp"));
}

TEST_F(SocModel, ALibraryThatIsNoModelIsRefused) {
  const auto refusal = [&](const std::string& library) {
    return presil({"init", "--model", library, "-o", "other.toml"}).err;
  };
  EXPECT_THAT(refusal("libnone.so"), HasSubstr("does not exist; build it with presil_add_model"));
  EXPECT_THAT(refusal(scratch.write("text.so", "text")), HasSubstr("cannot load the model"));
  EXPECT_THAT(refusal(built("lib/libpresil_models.so")), HasSubstr("write PRESIL_DEVICE"));
}

TEST_F(SocModel, AnEngineThatNoDeviceHasIsRefused) {
  EXPECT_THAT(run_on_soc({"true"}, lockstep).err,
              HasSubstr("--engine lockstep needs a device with both a `model` and `rtl`"));
  EXPECT_THAT(run_on_soc({"true"}, {"--engine", "model"}).err,
              HasSubstr("--engine model needs a device with a `model`"));
}

TEST_F(SocModel, SharesABoardWithAnotherModelAndWithRtl) {
  write_board("uncompared = [0x1C]\n" + device("second", "0xA0010000") +
              "[[device]]\nname = 'scaler'\naddress = 0xA0020000\nsize = 0x1000\nrtl = '" +
              source("host/soc/examples/scaler.sv") + "'");
  const std::string script =
      "busybox devmem 0xA001000C 32 7; busybox devmem 0xA0020010 32 9; \"$0\" interrupt; "
      "busybox devmem 0xA001000C; busybox devmem 0xA0020010";
  for (const std::string& model : model_styles) {
    use_model(model);
    for (const char* engine : {"model", "lockstep"}) {
      const test::Run run = run_on_soc({"sh", "-c", script, built("tests/summer_driver")},
                                       {"--engine", engine}, "board.toml");
      EXPECT_EQ(run.out + run.err, "0 wrong\n0x00000007\n0x00000009\n") << model << " " << engine;
    }
  }
}

TEST_F(SocLockstep, ARightDesignAgreesWithEachModelUnderEachDriver) {
  for (const Bug bug : {Bug::none, Bug::never_settles}) {
    plant(bug);
    for (const std::string& model : model_styles) {
      use_model(model);
      for (const std::string& driver : driver_styles) {
        const Words stalls = bug == Bug::none ? Words() : Words{"--stalls", "30"};
        EXPECT_TRUE(is_right(drive(driver, lockstep + stalls))) << model << " under " << driver;
      }
    }
  }
}

TEST_F(SocLockstep, FindsEachBugUnderEachDriver) {
  // The first job's inputs are 1, 2, 3..., so its fourth sum is 10 and its last is 820.
  const std::vector<std::pair<Bug, std::string>> bugs{
      {Bug::wrong_word,
       "operation 1: in cycle [0-9]+, the RTL of summer writes 0x0000010a to byte (12|4108) of "
       "udmabuf0, where the model has 0x0000000a; it has 1 byte wrong"},
      {Bug::skips_last_word,
       "does not write byte (156|4252) of udmabuf0, where the model has 0x00000334; it lacks 4 "},
      {Bug::writes_one_more, "to byte (160|4256) of udmabuf0, where the model writes nothing"},
      {Bug::wrong_sum, "summer.s.0x18 gives 0x335 .*on the RTL, and 0x334 on the model"},
      {Bug::wrong_once,
       "writes 0x0000010e to byte [0-9]+ of udmabuf0, where the model has 0x0000000e"},
      {Bug::wrong_read_back, "summer.s.0xc gives 0x29 on the RTL, and 0x28 on the model"}};
  for (const auto& [bug, message] : bugs) {
    plant(bug);
    for (const std::string& driver : driver_styles) {
      // It would wait for the word that never comes.
      if (bug == Bug::skips_last_word && driver == "spin") continue;
      const test::Run run = drive(driver, lockstep);
      // While a later job runs, a register's value might depend on it.
      const bool is_warning = bug == Bug::wrong_read_back && driver == "queued";
      EXPECT_EQ(run.status, is_warning ? 0 : 66) << driver;
      EXPECT_THAT(run.err, ContainsRegex(message)) << driver;
      EXPECT_THAT(run.err, HasSubstr("summer_driver.cpp:")) << driver;
    }
  }
}

TEST_F(SocLockstep, FindsAnInterruptThatIsEarlyOrAbsent) {
  plant(Bug::early_interrupt);
  EXPECT_THAT(drive("uncached", lockstep).err,
              ContainsRegex("does not write byte 4252 .*, when it interrupts in cycle"));
  plant(Bug::no_interrupt);
  EXPECT_THAT(drive("sleep", lockstep).err,
              HasSubstr("the interrupt line of summer stays low on the RTL"));
}

TEST_F(SocLockstep, FindsAnInterruptThatTheModelDoesNotRaise) {
  EXPECT_TRUE(is_right(drive("poll_and_clear", lockstep)));
  plant(Bug::ignores_enable);
  EXPECT_THAT(drive("poll_and_clear", lockstep).err,
              HasSubstr("error: mismatch: operation 1: in cycle 2"));
  EXPECT_THAT(drive("poll_and_clear", lockstep).err,
              HasSubstr("raises its interrupt, and the model does not"));
}

TEST_F(SocLockstep, WarnsOfAPollThatEndsBeforeTheWrites) {
  plant(Bug::early_done);
  EXPECT_THAT(
      drive("poll", lockstep).err,
      HasSubstr("ends with the model's last answer, but the RTL has yet to write 16 bytes"));
}

TEST_F(SocLockstep, GivesAnInjectedBusErrorToBoth) {
  EXPECT_THAT(drive("interrupt", lockstep + Words{"--inject", "bus-error@1"}).err,
              testing::Not(HasSubstr("of udmabuf0, where the model")));
}

TEST_F(SocLockstep, ComparesACounterUnlessItsBitsAreLeftOut) {
  write_board("");
  EXPECT_THAT(drive("interrupt", lockstep).err, HasSubstr("`uncompared = [0x1c]`"));
  write_board("uncompared_bits = [{ offset = 0x1C, mask = 0xFF }]");
  EXPECT_THAT(drive("interrupt", lockstep).kinds(), Contains("mismatch"));
  write_board("uncompared_bits = [{ offset = 0x1C, mask = 0xFFFF }]");
  EXPECT_TRUE(is_right(drive("interrupt", lockstep)));
  write_board("uncompared = [0xA000001C]");
  EXPECT_THAT(drive("interrupt", lockstep).err, HasSubstr("offsets count from its `address`"));
}

}  // namespace
}  // namespace presil::test
