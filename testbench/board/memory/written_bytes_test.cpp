// The set of stale bytes, against an array that has each byte's writer.
#include "sim/board/memory/written_bytes.h"

#include <gtest/gtest.h>

#include <random>

namespace presil::fpga {
namespace {

constexpr std::uint64_t size = 3000;

void expect_same(const WrittenBytes& set, const std::vector<std::uint64_t>& writers, Range within) {
  std::vector<int> found(size);  // 1 if it is in the set, 2 if it is not
  const auto marker = [&](int mark) {
    return [&, mark](Range run) {
      for (std::uint64_t i = run.begin; i < run.end; ++i) found.at(i) += mark;
    };
  };
  set.for_each(within, marker(1));
  set.for_each_absent(within,
                      [&](const Strided& rows, Range part) { rows.for_each(part, marker(2)); });
  for (std::uint64_t i = 0; i < size; ++i) {
    ASSERT_EQ(found[i], i < within.begin || i >= within.end ? 0 : writers[i] != 0 ? 1 : 2) << i;
    // Rows that land on bytes which are all stale already take their padding along.
    if (found[i] == 1) ASSERT_GE(set.writer(i).operation.number, writers[i]) << i;
  }
}

TEST(WrittenBytes, FollowsRowsOfManyShapesInOneBuffer) {
  std::mt19937_64 random(1);
  const auto any_range = [&] {
    const std::uint64_t begin = random() % size;
    return Range{begin, begin + random() % (size - begin) + 1};
  };
  for (int round = 0; round < 20; ++round) {
    WrittenBytes set;
    std::vector<std::uint64_t> writers(size);
    for (std::uint64_t number = 1; number <= 150 && !HasFailure(); ++number) {
      const Range range = any_range();
      if (random() % (2 + 5 * round) == 0) {
        set.remove(range);
        for (std::uint64_t i = range.begin; i < range.end; ++i) writers[i] = 0;
      } else {
        const std::uint64_t pitch = 16 << random() % 5;
        const std::uint64_t row = 1 + random() % (round % 2 == 0 ? 2 : pitch);
        set.add({range, row, pitch}, std::make_shared<Job>(Job{{.number = number}}));
        for (std::uint64_t i = range.begin; i < range.end; ++i) {
          if ((i - range.begin) % pitch < row) writers[i] = number;
        }
      }
      expect_same(set, writers, any_range());
    }
  }
}

}  // namespace
}  // namespace presil::fpga
