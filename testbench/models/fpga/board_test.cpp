// The FPGA boards' files.
#include "models/fpga/board_file/board.h"

#include <gmock/gmock.h>

#include "models/boards/catalog.h"
#include "util/os/error.h"

namespace presil::fpga {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

BoardSource changed(const std::vector<std::pair<std::string, std::string>>& edits) {
  BoardSource source{"my.toml", find_board("v2").text};
  for (const auto& [from, to] : edits) source.text.replace(source.text.find(from), from.size(), to);
  return source;
}

TEST(FpgaBoards, EachSpeaksItsOwnInterface) {
  EXPECT_EQ(parse_board(find_board("v1")).interface, Interface::v1);
  EXPECT_EQ(parse_board(find_board("v2")).interface, Interface::v2);
  EXPECT_EQ(parse_board(find_board("v2-int8")).interface, Interface::v2_int8);
  EXPECT_EQ(parse_board(find_board("kd")).interface, Interface::kd);
}

TEST(FpgaBoards, ACopyCanChangeEachNumber) {
  const Params params = parse_board(changed({{"clock_mhz = 200", "clock_mhz = 333.3"},
                                             {"width_bits = 128", "width_bits = 256"},
                                             {"beats = 16", "beats = 32"},
                                             {"flight = 8", "flight = 4"},
                                             {"mib = 512", "mib = 64"},
                                             {"cycles = 40", "cycles = 7"}}));
  EXPECT_EQ(params.clock_mhz, 333.3);
  EXPECT_EQ(params.dma, (DmaShape{256, 32, 4}));
  EXPECT_EQ(params.memory_bytes, 64 << 20);
  EXPECT_EQ(params.memory_latency_cycles, 7);
}

TEST(FpgaBoards, BadValuesNameTheKey) {
  EXPECT_THAT([] { parse_board(changed({{"bits = 128", "bits = 96"}})); },
              ThrowsMessage<Error>(HasSubstr("bus.width_bits must be a power of two")));
  EXPECT_THAT([] { parse_board(changed({{"= 128", "= 512"}, {"= 16", "= 128"}})); },
              ThrowsMessage<Error>(HasSubstr("bus.burst_beats must be at most 64")));
}

}  // namespace
}  // namespace presil::fpga
