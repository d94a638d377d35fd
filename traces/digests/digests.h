// What a run did, small enough to keep: digests of its data, its cycle counts and the RTL's pins.
//
// A digest is the sum of its operations' hashes, so that of a range can be checked by itself.
// Goldens store them, so how they are computed must never change.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "traces/events/events.h"

namespace presil {

// Of one operation, or of several in a row.
struct Mark {
  std::uint64_t data = 0;
  std::uint64_t cycles = 0;
  std::uint64_t timing = 0;  // tells apart cycle counts with the same sum
  std::uint64_t pins = 0;    // 0 without RTL

  Mark& operator+=(const Mark& other);
  bool operator==(const Mark&) const = default;
};

// Operations of one process, by the numbers that it gives them.
struct Stretch {
  std::uint64_t process = 1;
  std::uint64_t first = 1;
  std::uint64_t last = 0;
};

struct Digests {
  static constexpr std::size_t max_marks = 1024;

  std::uint64_t operations = 0;
  Mark whole;
  // One for every step() operations, to find where two runs part. A golden keeps 16 bits of each
  // one's data and pins, and not its timing.
  std::vector<Mark> marks;
  std::vector<Stretch> processes;  // not in a golden
  std::string definition;          // of the test that gave them

  // The lowest power of two that gives at most max_marks.
  [[nodiscard]] std::uint64_t step() const;
  // The first process's part of these operations, which count from 0 over the whole run.
  [[nodiscard]] std::optional<Stretch> locate(std::uint64_t index, std::uint64_t count) const;
};

// Where a run first differs from its golden: in data, if the marks show that they do.
struct Deviation {
  bool data = false, cycles = false, pins = false, count = false;  // anywhere in the run
  std::uint64_t index = 0;                                         // from 0
  std::uint64_t operations = 0;  // among which it lies; 0 if the marks do not show it
  Mark expected, found;          // of those, as a golden keeps them
  std::uint64_t places = 0;      // how many such groups differ
  bool is_first = true;          // no earlier one differs in any way
};
std::optional<Deviation> compare(const Digests& golden, const Digests& run);

// As a golden keeps it.
Mark shortened(const Mark& mark);

class Digester final : public event::Sink {
 public:
  void take(const event::Event& event) override;
  [[nodiscard]] const Digests& digests() const { return digests_; }

 private:
  void add(std::uint64_t data, std::uint64_t cycles, std::uint64_t pins);

  Digests digests_;
  std::uint64_t processes_ = 0;
  std::uint64_t period_ = 1;
  std::uint64_t number_ = 0;  // of the operation that has begun
  std::uint64_t begun_ = 0;   // a hash of what it was asked
};

}  // namespace presil
