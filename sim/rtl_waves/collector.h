// presil's side of --waves. It writes the files while the run goes on, and completes them however
// the program ends.
#pragma once

#include <deque>
#include <thread>

#include "sim/rtl_plugin/plugin.h"
#include "sim/rtl_waves/rings.h"
#include "sim/session/settings.h"
#include "traces/waves/save_file.h"

namespace presil::rtl {

class WaveCollector {
 public:
  // Checks the options against the design, and tells the run's processes where to send waves. It
  // touches no file yet. `ports` are the groups of the save file. Throws Error.
  WaveCollector(const Plugin& plugin, std::vector<waves::Group> ports, Settings& settings);
  ~WaveCollector();

  // Returns lines for the user. Throws Error if a file could not be written.
  std::string finish();

 private:
  struct Stream {
    std::filesystem::path file;
    std::string error;
    std::thread thread;
  };

  void accept();
  void stop();
  void convert(std::uint32_t ring, Stream& stream);
  void write_empty();

  std::filesystem::path file_;
  std::vector<std::string> scopes_;
  std::vector<waves::Group> ports_;
  waves::Header traced_;
  std::string operations_;
  Rings rings_;
  std::deque<Stream> streams_;
  std::atomic<bool> stopping_ = false;
  std::thread acceptor_;
};

}  // namespace presil::rtl
