// presil-player [RECORDING]: replays that, or else plays random operations. It runs under presil,
// which hands over the options.
#include "models/fpga/board_file/board.h"
#include "sim/board/crashes/design_crash.h"
#include "sim/board/player/player.h"
#include "sim/board/soc/description/board_file.h"
#include "sim/board/soc/replay/replay.h"
#include "sim/mlu/random/play.h"

int main(int argc, char** argv) {
  using namespace presil;
  Reporter& reporter = Reporter::instance();
  if (!reporter.under_run()) reporter.fail("this is a part of `presil replay` and `presil random`");
  const fpga::DesignCrashReport crashes(reporter, {});
  try {
    if (soc_board::is_soc(reporter.settings().board)) {
      soc_board::replay(argv[1], reporter);
      return 0;
    }
    if (BoardFile(reporter.settings().board).family() == "mlu") {
      rtl::play_random_instructions(reporter);
      return 0;
    }
    const fpga::Params params = fpga::parse_board(reporter.settings().board);
    if (argc > 1) {
      fpga::replay(argv[1], params, reporter);
    } else {
      fpga::play_random(params, reporter);
    }
  } catch (const FinalFinding& thrown) {
    reporter.report(thrown.finding);
    reporter.end_after_finding();
  } catch (const std::exception& error) {
    reporter.fail(error.what());
  }
}
