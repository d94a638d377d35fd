// presil at a prompt: help, completion and colour.
#include <boost/algorithm/string/replace.hpp>

#include <fmt/core.h>

#include "testbench/manual/installation.h"

namespace presil::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using Shell = Installation;

TEST_F(Shell, EachHelpHasAnExampleThatRuns) {
  must(
      "cp sines-v2 app && cp vector_add.mlu kernel.mlu && touch input.bin && "
      "printf '[[test]]\\nname = \"a\"\\nrandom = 3\\nboards = \"v2\"\\nengines = \"rtl\"' > "
      "nightly.toml && "
      "presil regress nightly.toml --update && "
      "presil random --board v2 --count 20 --record run.rec --waves good.fst && "
      "presil random --board v2 --count 20 --waves bad.vcd && "
      "cp \"$(presil --home)/lib/rtl-fp16.so\" my.so");
  std::istringstream commands("\n" + must("presil --complete ''") + "rtl build\nrtl copy\n");
  int count = 0;
  for (std::string command; std::getline(commands, command); ++count) {
    const std::string help = must("presil " + command + " --help");
    EXPECT_EQ(must("presil help " + command), help);
    const std::size_t example = help.find("Example: ");
    ASSERT_NE(help.find("presil " + command, example), std::string::npos) << help;
    // The example of `mutate` would take a minute, so its mutants are only listed.
    const std::string lines =
        boost::replace_all_copy(help.substr(example + 9), "toml --count 100", "toml --list");
    must("rm -rf my-rtl; cp sines-v2 app; (set -e\n" + lines + ")");
  }
  EXPECT_GE(count, 12);
  EXPECT_EQ(must("presil --version"), "presil " PRESIL_VERSION "\n");
}

// What the line is after Tab, in an interactive shell.
const std::vector<std::pair<std::string, std::string>> completions{
    {"presil reg", "presil regress"},
    {"presil --ho", "presil --home"},
    {"presil run --eng", "presil run --engine"},
    {"presil run --engine lo", "presil run --engine lockstep"},
    {"presil run --board=v2-", "presil run --board=v2-int8"},
    {"presil run --gdb --board k", "presil run --gdb --board kd"},
    {"presil run --board v1 -- ./sines-k", "presil run --board v1 -- ./sines-kd"},
    {"presil rtl copy --", "presil rtl copy --help"},
    {"presil rtl co", "presil rtl copy"},
    {"presil rtl build --qu", "presil rtl build --quick"},
    {"presil boards mlu3", "presil boards mlu370"},
    {"presil cc --bang-mlu-arch=mtp_5", "presil cc --bang-mlu-arch=mtp_592"},
    {"presil cc scale.", "presil cc scale.mlu"}};

TEST_F(Shell, BashAndZshComplete) {
  save("bashrc", ". \"$PREFIX/share/bash-completion/completions/presil\"; echo READY\n");
  save(".zshrc",
       "fpath+=$PREFIX/share/zsh/vendor-completions; autoload compinit; compinit -u -D\n"
       "bindkey -e; echo READY\n");
  std::string keys, expected;
  for (const auto& [typed, line] : completions) {
    keys += typed +
            "\t\x01"
            "echo >> lines \n";
    expected += line + "\n";
  }
  save("keys", keys + "exit\n");
  for (const std::string shell : {"bash --rcfile bashrc", "zsh -d"}) {
    must(
        "rm -f lines typed; { until grep -qs READY typed; do sleep 0.05; done; cat keys; } | "
        "HISTFILE= PREFIX=$0 ZDOTDIR=. TERM=xterm script -qfc '" +
        shell + "' typed");
    EXPECT_EQ(must("cat lines"), expected) << shell;
  }
}

TEST_F(Shell, StacksLeadToTheUsersOwnLines) {
  save("own.cpp", R"(#include <thread>
#include <vector>
#include "fpga/V1/api.h"
int main(int argc, char**) {
  while (argc > 1) asm volatile("");
  paddle_mobile::fpga::open_device();
  auto* data = static_cast<float*>(paddle_mobile::fpga::fpga_malloc(256));
  paddle_mobile::fpga::fpga_free(data);
  std::thread([&] { return std::vector<float>(data, data + 64); }).join();
})");
  must(
      "g++ -g own.cpp -I\"$(presil --home)/include\" -DPADDLE_MOBILE_FPGA -DPADDLE_MOBILE_FPGA_V1 "
      "\"$(presil --home)/lib/libpaddle_mobile_v1.a\" -o own");
  const std::string finding = sh("presil run --board v1 -- ./own").out;
  EXPECT_THAT(finding, AllOf(HasSubstr(" in the standard library\n"), HasSubstr("own.cpp:9\n"),
                             Not(HasSubstr("/usr/include"))));
  EXPECT_THAT(sh("presil run --time-limit 1 -- ./own endless").out,
              HasSubstr("a thread was  at own.cpp:5\n"));
  EXPECT_THAT(must("presil run --board v2 --log - -- ./sines-v2 2>&1 | grep 'write EW_CMD'"),
              HasSubstr("  at sines.cpp:"));
}

TEST_F(Shell, ASanitizersFrameIsLeftOut) {
  save("own.cpp", "#include <cnrt.h>\nint main() { void* kept; cnrtMalloc(&kept, 4); }");
  EXPECT_THAT(must("presil cc -fsanitize=address own.cpp -o own && ./own"),
              HasSubstr("never freed\n    #0 main at own.cpp:2\n"));
}

TEST_F(Shell, CopiesOfALineFoldButItsStatementsDoNot) {
  save("own.mlu", R"(#include "try_kernel.h"
__mlu_global__ void spill(float* data) {
  __nram__ float a[32] = {}, b[32] = {};
#pragma unroll
  for (int i = 1; i <= 4; ++i) __bang_write_zero(a + i, 32), __bang_write_zero(b + i, 32);
}
int main() { launch(spill); })");
  EXPECT_EQ(must("presil cc own.mlu -o own; ./own &> out; grep -c 'error: out-of-bounds' out"),
            "2\n");
  EXPECT_EQ(must("tail -n 1 out"), "presil: found 8 out-of-bounds errors\n");
}

TEST_F(Shell, ColourIsOnlyForATerminalThatWantsIt) {
  save("bad.mlu", "int main() { return x; }");
  for (const std::string command :
       {"presil run --board v1 -- ./missing_flush", "presil cc bad.mlu"}) {
    const auto on_terminal = [&](const std::string& settings) {
      return sh(fmt::format("env -u NO_COLOR {} script -qc '{}' /dev/null", settings, command)).out;
    };
    const auto plain = AllOf(HasSubstr("error"), Not(HasSubstr("\x1b")));
    EXPECT_THAT(on_terminal("TERM=xterm"), HasSubstr("\x1b[0m"));
    EXPECT_THAT(on_terminal("TERM=xterm NO_COLOR="), HasSubstr("\x1b[0m"));
    EXPECT_THAT(on_terminal("TERM=xterm NO_COLOR=1"), plain);
    EXPECT_THAT(on_terminal("TERM=dumb"), plain);
    EXPECT_THAT(sh("TERM=xterm " + command).out, plain);
  }
}

}  // namespace
}  // namespace presil::test
