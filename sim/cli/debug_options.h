// The options of `presil run` for debugging a driver.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/session/collector.h"
#include "sim/session/settings.h"
#include "util/os/process.h"

namespace CLI {
class App;
}

namespace presil::cli {

class DebugOptions {
 public:
  // Without a program, only those that concern the engine.
  void add_to(CLI::App& app, bool has_program);

  // Checks the options, opens their files, and adds them to the settings. Throws Error.
  Collector::Options prepare(Settings& settings);

  [[nodiscard]] const std::optional<std::string>& log() const { return log_; }
  [[nodiscard]] const std::vector<std::string>& inputs() const { return suppression_files_; }
  [[nodiscard]] bool in_gdb() const { return gdb_; }
  [[nodiscard]] Command wrap(const Command& program) const;

  // A line for each fault of --inject that never struck.
  [[nodiscard]] std::string unused_faults(const Collector& collector) const;

 private:
  bool gdb_ = false;
  std::optional<std::string> log_;
  std::optional<double> hang_seconds_;
  std::vector<std::string> suppression_files_;
  std::vector<std::string> faults_;
  Descriptor log_file_;
};

}  // namespace presil::cli
