#include "sim/mutate/test_order.h"

#include <algorithm>

namespace presil::mutate {

std::vector<TimedTest> TestOrder::sorted(std::vector<TimedTest> tests, const Mutant& mutant) {
  std::map<std::size_t, double> worth;  // catches a second
  {
    const std::scoped_lock held(lock_);
    std::map<std::size_t, Record>& in_file = by_file_[mutant.file];
    for (const TimedTest& test : tests) {
      constexpr double first_guess = 0.5;
      const double chance =
          in_file[test.subject].chance(overall_[test.subject].chance(first_guess));
      worth[test.subject] = chance / test.seconds;
    }
  }
  const auto best_first = [&](const TimedTest& test) {
    return std::pair(-worth[test.subject], test.subject);
  };
  std::ranges::sort(tests, {}, best_first);
  // Once a test has missed, so mostly do its other seeds.
  std::map<std::pair<std::string, std::string>, double> seeds_before;
  for (const TimedTest& test : tests) {
    const regress::Test& named = subjects_[test.subject].test;
    worth[test.subject] /= ++seeds_before[{named.entry->name, named.board}];
  }
  std::ranges::sort(tests, {}, best_first);
  return tests;
}

void TestOrder::note(std::size_t subject, const Mutant& mutant, bool has_caught) {
  const std::scoped_lock held(lock_);
  for (Record* record : {&overall_[subject], &by_file_[mutant.file][subject]}) {
    record->tries += 1;
    record->catches += has_caught ? 1 : 0;
  }
}

}  // namespace presil::mutate
