// Keeps a row for each kernel in the report, and prints the estimates when the program exits.
#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "models/mlu/core/machine.h"
#include "sim/session/reporter.h"

namespace presil::mlu {

class Summary {
 public:
  // It must live until the process exits.
  Summary(const Chip& chip, Reporter& reporter);

  void add(const Launch& launch, const Outcome& outcome, std::uint32_t dropped_records);
  // The device is busy until then.
  void reach(Picoseconds time);

 private:
  struct Row {
    std::string name;
    std::uint64_t launches = 0;
    Picoseconds time = 0;
    bool stopped = false;
    Reporter::Counter& count;
    Reporter::Counter& cycles;
    Reporter::Counter& ns;
    Reporter::Counter& tasks;
    Reporter::Counter& dram_bytes;
  };

  void print() const;
  static void at_exit(int status, void*);
  static const int registered_;

  const Chip& chip_;
  Reporter& reporter_;
  pid_t process_;
  std::vector<Row> rows_;  // in the order of first launches
  std::map<std::string, std::size_t, std::less<>> row_index_;
  Picoseconds reached_ = 0;
};

}  // namespace presil::mlu
