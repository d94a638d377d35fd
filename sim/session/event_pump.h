// Takes the events of a run's processes from their rings, and hands them on process by process.
// Those of a process that runs beside an earlier one wait in a temporary file.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "sim/session/ring.h"
#include "sim/session/symbolizer.h"
#include "traces/events/events.h"
#include "util/os/files.h"

namespace presil {

// Each method may throw Error.
class EventPump {
 public:
  EventPump(event::Sink& sink, Symbolizer& symbolizer) : sink_(sink), symbolizer_(symbolizer) {}

  // Returns the id of a new process's ring.
  int add_process();

  // With `last`, processes that are still running count as ended.
  void drain(bool last);

 private:
  struct Extent {
    std::int64_t offset;
    std::size_t bytes;
  };
  struct Process {
    std::unique_ptr<Ring> ring = std::make_unique<Ring>();  // null once it has ended
    std::vector<Extent> waiting;
  };

  void drain(Process& process, bool last);
  void hand_on(std::string_view bytes);
  void hand_on(event::Site site);
  Extent set_aside(std::string_view bytes);
  void hand_on_waiting(Process& process);

  event::Sink& sink_;
  Symbolizer& symbolizer_;
  std::deque<Process> processes_;
  std::vector<Process*> running_;
  Descriptor spool_;
};

}  // namespace presil
