// Learns which tests catch mutants, so that the likeliest for its time runs first.
#pragma once

#include <map>
#include <mutex>

#include "sim/mutate/designs.h"

namespace presil::mutate {

// A test, by its place among the subjects, and how long it takes on the unchanged design.
struct TimedTest {
  std::size_t subject = 0;
  double seconds = 0;
};

// For several threads at once.
class TestOrder {
 public:
  explicit TestOrder(const std::vector<Subject>& subjects) : subjects_(subjects) {}

  [[nodiscard]] std::vector<TimedTest> sorted(std::vector<TimedTest> tests, const Mutant& mutant);
  void note(std::size_t subject, const Mutant& mutant, bool has_caught);

 private:
  struct Record {
    double tries = 0;
    double catches = 0;

    // Starts at `guess`, and approaches the share that was seen.
    [[nodiscard]] double chance(double guess) const { return (catches + guess) / (tries + 1); }
  };

  const std::vector<Subject>& subjects_;
  std::mutex lock_;
  std::map<std::size_t, Record> overall_;
  std::map<std::string, std::map<std::size_t, Record>> by_file_;
};

}  // namespace presil::mutate
