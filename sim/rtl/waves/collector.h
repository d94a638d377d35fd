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
#include "util/os/temporary_folder.h"

namespace presil::rtl {

class WaveCollector {
 public:
  struct Design {
    const Plugin* plugin;
    std::vector<waves::Group> ports;  // the groups of the save file
    std::string device;               // names its scope, if there are several designs
  };

  // Checks the options against the designs, and tells the run's processes what to trace. It
  // touches no file yet. Several designs must open their rings in this order, and share one file.
  // Throws Error.
  WaveCollector(std::vector<Design> designs, Settings& settings);
  ~WaveCollector();

  // Starts the next file, and returns the id of the ring that it is made from.
  int add_ring();

  // Returns lines for the user. A run that fails before it traces anything leaves an earlier file
  // as it is. Throws Error if a file could not be written.
  std::string finish(bool run_failed);

 private:
  struct Traced : Design {
    waves::Header header;
    std::vector<std::string> scopes;  // the patterns that are for it
  };

  struct Stream {
    std::filesystem::path file;
    const Traced& design;
    std::uint64_t view_start = 0;  // of the save file
    std::uint64_t view_span = 0;
    std::optional<Ring> ring{std::in_place};  // until it has ended
    std::string note;                         // for the user; empty if no file came of it
    std::string error;
    std::atomic<bool> done = false;
    std::thread thread;
  };

  void stop();
  void convert(Stream& stream);
  void share_out_scopes();
  std::string merge(std::size_t first_stream);
  void write_empty();

  std::filesystem::path file_;
  std::vector<std::string> scopes_;
  std::vector<Traced> designs_;
  std::optional<TemporaryFolder> parts_;  // holds a file for each of several designs
  std::uint64_t last_cycles_;
  std::string operations_;
  std::deque<Stream> streams_;
  std::atomic<bool> stopping_ = false;
};

}  // namespace presil::rtl
