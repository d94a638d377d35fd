// A board with designs/summer.sv and its model, in a folder that becomes the current one.
#pragma once

#include "testbench/board/soc/soc_case.h"

namespace presil::test {

// As summer.sv numbers them.
enum class Bug : std::uint8_t {
  none,
  wrong_word,
  skips_last_word,
  writes_one_more,
  early_interrupt,
  wrong_sum,
  wrong_once,
  wrong_read_back,
  no_interrupt,
  never_settles,  // which is no bug
  ignores_enable,
  early_done,
  repeats_sum,
};

inline const Words driver_styles{"interrupt", "poll",     "sleep",  "spin", "peek",
                                 "in_place",  "uncached", "queued", "drain"};
inline const Words model_styles{"timed", "untimed", "slow", "clocked"};

class SummerBoard : public testing::Test {
 protected:
  SummerBoard() {
    std::filesystem::current_path(scratch.path());
    setenv("XDG_CACHE_HOME", built("cache").c_str(), 1);
    write_board("uncompared = [0x1C]");
  }
  ~SummerBoard() override { std::filesystem::current_path("/"); }

  static std::string device(const std::string& name, const std::string& address) {
    return "[[device]]\nname = '" + name + "'\naddress = " + address + "\nsize = 0x1000\nrtl = '" +
           source("testbench/board/soc/designs/summer.sv") + "'\nmodel = '" +
           built("tests/libsummer_model.so") + "'\n";
  }

  void write_board(const std::string& keys) const {
    scratch.write("board.toml", "name = 'sums'\nfamily = 'soc'\nclock_mhz = 100\n" +
                                    device("summer", "0xA0000000") + keys +
                                    "\n[[buffer]]\nname = 'udmabuf0'\nsize = 0x100000\n");
  }

  // As Notepad saves it: with a byte order mark, and no last line end.
  void plant(Bug bug) const {
    scratch.write("summer_fault.dat", std::string("\xEF\xBB\xBF") + "0123456789abcdef"[int(bug)]);
  }
  static void use_model(const std::string& style) { setenv("SUMMER_STYLE", style.c_str(), 1); }

  static test::Run drive(const std::string& style, const Words& options) {
    return run_on_soc({built("tests/summer_driver"), style}, options, "board.toml");
  }

  Scratch scratch;
};

inline testing::AssertionResult is_right(const Run& run) {
  if (run.status == 0 && run.out == "0 wrong\n" && run.err.empty())
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << run;
}

}  // namespace presil::test
