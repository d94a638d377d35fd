#include "sim/cli/debug_options.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "sim/board/faults/fault_plan.h"
#include "sim/cli/options.h"

namespace presil::cli {

void DebugOptions::add_to(CLI::App& app, bool has_program) {
  const std::string group = "Debugging";
  app.add_flag("--gdb", gdb_, "Load the program into gdb, which stops at each finding")
      ->group(group);
  app.add_option("--suppress", suppression_files_,
                 "Accept the findings that match its KIND:FUNCTION lines")
      ->option_text("FILE")
      ->allow_extra_args(false)
      ->group(group);
  if (!has_program) return;
  app.add_option("--log", log_, "Write the decoded device traffic as it happens; - is stderr")
      ->option_text("FILE")
      ->group(group);
  app.add_option("--inject", faults_,
                 "Inject lost-interrupt, late-interrupt[=US], bus-error, bit-flip, "
                 "slow-memory[=CYCLES], failed-alloc or failed-ioctl, at @N, @A..B or @P%")
      ->option_text("FAULT@WHEN")
      ->type_name(
          "{lost-interrupt@1,late-interrupt@1,bus-error@1,bit-flip@1,slow-memory@1,"
          "failed-alloc@1,failed-ioctl@1}")
      ->allow_extra_args(false)
      ->group(group);
  app.add_option("--hang-after", hang_seconds_, "How long a poll may wait in vain; 0 for ever")
      ->option_text("SECONDS")
      ->group(group);
}

Collector::Options DebugOptions::prepare(Settings& settings) {
  Collector::Options options{.show_repeats = gdb_};
  for (const std::string& file : suppression_files_) options.suppressions.add_file(file);
  if (!faults_.empty()) {
    settings.inject = fmt::format("{}", fmt::join(faults_, ","));
    [[maybe_unused]] const fpga::FaultPlan checked(settings.inject, 0);
  }
  if (hang_seconds_ && !(*hang_seconds_ >= 0 && *hang_seconds_ <= 1e6)) {
    throw Error("--hang-after takes seconds from 0 to 1000000");
  }
  settings.hang_after_seconds = hang_seconds_;
  settings.gdb = gdb_;
  if (log_) {
    std::error_code ignored;
    const bool apart =
        standard_stream(*log_) < 0 && !std::filesystem::is_other(*log_, ignored) && !in_gdb();
    settings.log = apart ? LogMode::apart : LogMode::in_step;
    log_file_ =
        Descriptor(standard_stream(*log_) >= 0
                       ? fcntl(standard_stream(*log_), F_DUPFD_CLOEXEC, 3)
                       : open(log_->c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (log_file_.get() < 0) throw Error("cannot write {}: {}", *log_, std::strerror(errno));
    options.log_fd = log_file_.get();
  }
  return options;
}

Command DebugOptions::wrap(const Command& program) const {
  if (!gdb_) return program;
  // in_gdb.py hands these to the program; gdb itself must run without them.
  Command gdb{.argv = {"gdb", "-q", "-x", install_root() / "share/presil/in_gdb.py", "--args"}};
  for (const auto& [name, value] : program.environment)
    gdb.environment["PRESIL_GDB_" + name] = value;
  gdb.argv.insert(gdb.argv.end(), program.argv.begin(), program.argv.end());
  return gdb;
}

std::string DebugOptions::unused_faults(const Collector& collector) const {
  std::string lines;
  for (const fpga::Fault fault :
       fpga::FaultPlan(fmt::format("{}", fmt::join(faults_, ",")), 0).faults()) {
    if (collector.has_row("injected", name_of(fault))) continue;
    lines +=
        fmt::format("presil: note: the run ended before any {} was injected\n", name_of(fault));
  }
  return lines;
}

}  // namespace presil::cli
