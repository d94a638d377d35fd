// Digests and goldens, on made-up operations.
#include "testbench/regress/fixture.h"
#include "traces/digests/golden.h"

namespace presil::test {
namespace {

// Operation `odd` has `change` applied.
Digests digests_of(std::uint64_t count, std::uint64_t odd = 0,
                   event::Number event::Finish::* change = nullptr) {
  Digester digester;
  digester.take(event::Board{.family = "fpga", .period = 5000});
  for (std::uint64_t number = 1; number <= count; ++number) {
    event::Finish finish{.cycles = 100 + number % 7, .data = number * 31, .pins = 9};
    if (number == odd) ++(finish.*change);
    digester.take(event::Start{.number = number});
    digester.take(finish);
  }
  return digester.digests();
}

class Golden : public InScratch {
 protected:
  [[nodiscard]] Digests stored(const Digests& digests) const {
    write_goldens(scratch.path("golden.toml"), {{"a \"b\" \\ ü/v2", digests}});
    return read_goldens(scratch.path("golden.toml")).at("a \"b\" \\ ü/v2");
  }
};

TEST_F(Golden, FindsTheOperationAndTheAspectThatDiffer) {
  const Digests golden = stored(digests_of(1000));
  EXPECT_FALSE(compare(golden, digests_of(1000)));
  using F = event::Finish;
  for (const auto change : {&F::data, &F::scale, &F::interrupt, &F::cycles, &F::pins}) {
    const Deviation found = compare(golden, digests_of(1000, 777, change)).value_or(Deviation());
    EXPECT_EQ(found.index, 776);
    EXPECT_EQ(found.operations, 1);
    EXPECT_EQ(found.places, 1);
    EXPECT_EQ(found.cycles, change == &F::cycles);
    EXPECT_EQ(found.pins, change == &F::pins);
    EXPECT_EQ(found.data, change != &F::cycles && change != &F::pins);
  }
}

TEST_F(Golden, StaysSmallForALongRun) {
  const Digests golden = stored(digests_of(100'000));
  EXPECT_LT(text_of("golden.toml").size(), 16'000);
  EXPECT_FALSE(compare(golden, digests_of(100'000)));
  const Deviation found =
      compare(golden, digests_of(100'000, 54'321, &event::Finish::data)).value_or(Deviation());
  EXPECT_EQ(found.operations, 128);
  EXPECT_EQ(found.index, 54'320 / 128 * 128);
}

TEST_F(Golden, AnotherCountDiffersWhereTheShorterEnds) {
  for (const auto& [one, other] : {std::pair(10, 11), {11, 10}, {1024, 3000}, {3000, 1024}}) {
    const Deviation found =
        compare(stored(digests_of(one)), digests_of(other)).value_or(Deviation());
    EXPECT_TRUE(found.count && !found.data && !found.cycles);
    EXPECT_EQ(found.index, std::min(one, other));
  }
}

}  // namespace
}  // namespace presil::test
