// What a run did, small enough to keep: digests of its data, its cycle counts and the RTL's pins.
//
// A digest is the sum of its operations' hashes, so that of a range can be checked by itself.
// Operations are taken process by process, each with the number that it would have if its process
// had the board to itself. So the digests do not depend on how the processes took turns.
// Goldens store them, so how they are computed must never change.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "traces/events/processes.h"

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

// Operations of one process, by the numbers that their board gives them.
struct Stretch {
  std::uint64_t process = 1;
  std::uint64_t first = 1;
  std::uint64_t last = 0;
  std::uint64_t foreign = 0;  // how many of those numbers are of other processes' operations

  [[nodiscard]] std::uint64_t operations() const { return last + 1 - first - foreign; }
  bool operator==(const Stretch&) const = default;
};

// What a test printed to its standard output.
struct Printed {
  static constexpr std::size_t max_text_bytes = 16 << 10;

  std::uint64_t digest = 0;
  std::string text;  // its start, to show where two differ

  bool operator==(const Printed& other) const { return digest == other.digest; }
};

struct Digests {
  static constexpr std::size_t max_marks = 1024;

  std::uint64_t operations = 0;
  Mark whole;
  // One for every step() operations, to find where two runs part. A golden keeps 16 bits of each
  // one's data and pins, and not its timing.
  std::vector<Mark> marks;
  // These two are not in a golden. The stretches are in the order of the marks, and one with
  // foreign operations lies within one mark.
  std::vector<Stretch> processes;
  std::uint64_t boards = 0;        // each numbers its operations from 1
  std::string definition;          // of the test that gave them
  std::optional<Printed> printed;  // if that test compares it

  // The lowest power of two that gives at most max_marks.
  [[nodiscard]] std::uint64_t step() const;
  // The first process's part of these operations, which count from 0 in the marks' order.
  // `index` is a multiple of step().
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

// Its memory does not grow while a board's first process works alone. The others' operations have
// their place among the marks only once the board's events end, and take 40 bytes each until then.
class Digester final : public event::Sink {
 public:
  void take(const event::Event& event) override;
  [[nodiscard]] Digests digests() const;

 private:
  struct Waiting {
    std::uint64_t number;
    Mark mark;
  };

  void add(std::uint64_t data, std::uint64_t cycles, std::uint64_t pins);
  void append_waiting(Digests& digests) const;

  Digests digests_;
  event::Processes processes_;
  std::map<std::uint64_t, std::vector<Waiting>> waiting_;  // by process
  std::uint64_t period_ = 1;
  std::uint64_t number_ = 0;                // of the operation that has begun
  std::optional<std::uint64_t> own_scale_;  // of the running operation
  std::uint64_t begun_ = 0;                 // a hash of what it was asked
};

}  // namespace presil
