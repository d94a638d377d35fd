// Reads a recording ahead of its replay, to know what the devices are expected to write, and which
// register reads were final.
#pragma once

#include "sim/board/soc/compare/write_comparison.h"
#include "traces/recording/reader.h"

namespace presil::soc_board {

// The reads between two register writes.
struct Phase {
  struct Run {
    std::string value;  // without the bits that are not compared
    std::uint64_t count = 0;
  };
  // A device, an offset and a width.
  using Register = std::tuple<std::size_t, std::uint64_t, std::size_t>;

  std::map<Register, std::deque<Run>> runs;  // of equal values
  std::uint64_t reads = 0;
  // For each device, how many of the reads came before it last wrote or interrupted.
  std::map<std::size_t, std::uint64_t> reads_before_work;
};

// Says which events begin a batch in each WriteComparison: the points at which the CPU may depend
// on what the devices have done so far.
class BatchMarks {
 public:
  // Call it with every event.
  bool begins_batch(const event::Event& event);

 private:
  std::map<Phase::Register, std::string> values_;  // in this phase
  std::uint64_t changes_ = 0;
};

class Lookahead {
 public:
  // The board must outlive it.
  Lookahead(const std::string& path, const Description& board);

  WriteComparison& writes(std::size_t device) { return writes_[device]; }

  // The replay has come to the next register write, or to the start. Returns what follows that.
  Phase next_phase();
  // Reads on until the device has settled after the replay's latest write, within a limit.
  void read_until_settled(std::size_t device);

 private:
  void read_phase();
  void take(const event::Event& event, Phase& phase);

  recording::Reader reader_;
  const Description& board_;
  std::deque<WriteComparison> writes_;
  BatchMarks marks_;
  std::deque<Phase> phases_;
  std::uint64_t phases_read_ = 0;
  std::vector<std::uint64_t> settled_in_;  // the latest such phase of each device, from 1
  std::size_t devices_ = 0;
  std::uint64_t operation_ = 0;
  bool is_at_end_ = false;
};

}  // namespace presil::soc_board
