// Prints the lines that a run's processes send: notes, and the traffic log.
#pragma once

#include <list>
#include <map>

#include "sim/session/ring.h"
#include "sim/session/symbolizer.h"

namespace presil {

// Each method may throw Error.
class LinePrinter {
 public:
  LinePrinter(Symbolizer& symbolizer, int log_fd) : symbolizer_(symbolizer), log_fd_(log_fd) {}

  // Returns the id of a new process's ring.
  int add_process();
  void drain();

 private:
  struct Process {
    std::string prefix;
    Ring ring;
  };

  const std::string& ending_for(std::string_view encoded_stack);

  Symbolizer& symbolizer_;
  int log_fd_;
  std::list<Process> processes_;
  int processes_seen_ = 0;
  std::map<std::string, std::string, std::less<>> endings_;
};

}  // namespace presil
