// presil's side of --waves. It writes the files while the run goes on, and completes them however
// the program ends.
#pragma once

#include <atomic>
#include <deque>
#include <optional>
#include <thread>

#include "sim/rtl/plugin/plugin.h"
#include "sim/session/ring.h"
#include "sim/session/settings.h"
#include "traces/waves/save_file.h"

namespace presil::rtl {

class WaveCollector {
 public:
  // Checks the options against the design, and tells the run's processes what to trace. It
  // touches no file yet. `ports` are the groups of the save file. Throws Error.
  WaveCollector(const Plugin& plugin, std::vector<waves::Group> ports, Settings& settings);
  ~WaveCollector();

  // Starts the next file, and returns the id of the ring that it is made from.
  int add_ring();

  // Returns lines for the user. A run that fails before it traces anything leaves an earlier file
  // as it is. Throws Error if a file could not be written.
  std::string finish(bool run_failed);

 private:
  struct Stream {
    std::filesystem::path file;
    std::optional<Ring> ring{std::in_place};  // until it has ended
    std::string note;                         // for the user; empty if no file came of it
    std::string error;
    std::atomic<bool> done = false;
    std::thread thread;
  };

  void stop();
  void convert(Stream& stream);
  void write_empty();

  std::filesystem::path file_;
  std::vector<std::string> scopes_;
  std::vector<waves::Group> ports_;
  waves::Header traced_;
  std::string operations_;
  std::deque<Stream> streams_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace presil::rtl
