// What `presil run` was asked for, as each process of the run sees it. Every path in here is
// absolute, since the program may change its folder.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "models/boards/board_file.h"
#include "util/os/number_range.h"

namespace presil {

// What stands behind the driver.
enum class EngineKind { model, rtl, lockstep };

inline constexpr std::array<std::string_view, 3> engine_names{"model", "rtl", "lockstep"};

inline std::string_view name_of(EngineKind engine) {
  return engine_names.at(static_cast<std::size_t>(engine));
}

enum class LogMode {
  off,
  in_step,  // each line is written before the program goes on, since both share an output
  apart,    // the log has a file of its own, and may lag
};

// The value of an option such as --ops.
struct RangeOption {
  std::string text;  // as it was typed; empty without the option
  NumberRange numbers;
};

struct RtlSettings {
  std::string design;  // a library from `presil rtl build`; empty for the one that comes built
  // Of `presil random`, and of a suite's random or seeded tests.
  static constexpr std::uint32_t usual_stall_percent = 30;
  std::optional<std::uint32_t> stall_percent;
  bool scrambles = true;
  std::vector<std::string> device_designs;  // NAME=FILE, in the place of that device's sources
  std::string coverage_file;
  std::string coverage_folder;  // where each process leaves its counts

  [[nodiscard]] bool counts_coverage() const {
    return !coverage_file.empty() || !coverage_folder.empty();
  }
};

// On the model, `presil run` draws the waves from the events, and the processes see none of these.
struct WaveSettings {
  std::string file;  // empty without --waves
  std::vector<std::string> scopes;
  RangeOption operations;
  std::uint64_t last_cycles = 0;   // keeps only that many, up to the first error; 0 for all
  std::vector<NumberRange> cores;  // of an MLU; empty for all
  std::string traced_scopes;       // for Design::begin_waves
};

struct ReplaySettings {
  RangeOption operations;
  RangeOption processes;
  bool on_other_board = false;  // than the recording's
};

struct RandomSettings {
  std::uint64_t count = 100;
  std::uint64_t max_elements = 4096;
  bool checks_control = true;
  bool has_layers = false;
};

// The sockets of a user's SystemC model, in the order of their declarations.
struct ModelPorts {
  struct Socket {
    std::string name;
    std::uint32_t bits = 0;
  };

  std::vector<Socket> targets;
  std::vector<Socket> initiators;
  std::vector<std::string> interrupts;
};

struct DeviceSettings {
  EngineKind engine = EngineKind::rtl;
  std::string design;  // the library of its RTL, unless it runs on the model
  ModelPorts model;    // unless it runs on the RTL
};

// Of a board of the family "soc".
struct SocSettings {
  std::vector<DeviceSettings> devices;
  std::string root_folder;    // holds the board's part of /sys
  std::string recorded_path;  // of the board file, from the recording's folder
};

struct Settings {
  BoardSource board;  // empty without --board
  bool check = true;
  bool strict = false;  // each warning is an error
  EngineKind engine = EngineKind::model;
  std::uint64_t seed = 1;

  std::string inject;                        // the text of a FaultPlan
  std::optional<double> hang_after_seconds;  // 0 for never
  bool gdb = false;
  LogMode log = LogMode::off;

  bool events = false;   // some output is made from events
  bool spans = false;    // one of them shows how long each part of an operation takes
  bool record = false;   // one of them is a recording, which holds the data
  bool digests = false;  // the report gets digests and functional coverage

  RtlSettings rtl;
  SocSettings soc;
  WaveSettings waves;
  ReplaySettings replay;
  RandomSettings random;

  // On a board of several devices, one that has no model runs on its RTL with any engine.
  [[nodiscard]] bool runs_rtl() const {
    const auto is_on_rtl = [](const DeviceSettings& it) { return it.engine != EngineKind::model; };
    return engine != EngineKind::model || std::ranges::any_of(soc.devices, is_on_rtl);
  }
};

}  // namespace presil
