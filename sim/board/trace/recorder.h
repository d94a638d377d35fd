// Stands in front of a core, and sends all that passes as events.
#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <unordered_map>

#include "models/fpga/core_wrapper.h"
#include "sim/board/trace/callers.h"
#include "sim/board/trace/coverage.h"
#include "sim/board/trace/own_scales.h"

namespace presil::fpga {

class Recorder final : public CoreWrapper {
 public:
  using Clock = std::function<std::uint64_t()>;  // the CPU's, in picoseconds

  // Puts one in front of `core` if the run wants events. Else returns null.
  static Recorder* attach(std::unique_ptr<Core>& core, const Params& params, Reporter& reporter,
                          Clock clock);

  Recorder(std::unique_ptr<Core> inner, const Params& params, Reporter& reporter, Clock clock);

  void write(const RegisterWrite& access, bool is_command) override;
  std::uint64_t start(const Operation& operation, MemoryPort& memory) override;
  Result finish(const Operation& operation, MemoryPort& memory) override;

  // What the CPU did, once it is done. A write that has not come through here was ignored.
  void cpu_read(std::uint32_t offset, std::uint32_t bytes, std::uint64_t value);
  void cpu_wrote(const RegisterWrite& access);

  void control_check_begins(event::ControlCheck check);

  // Who makes the accesses from now on. Processes count from 1. `parent` is the one that it was
  // forked from without an exec, or else 0.
  void caller_is(std::uint32_t process, std::uint32_t parent) { caller_ = {process, parent}; }
  // At the moment of the fork.
  void forked(std::uint32_t child, std::uint32_t parent) {
    callers_.forked(child, parent);
    own_scales_.forked(child, parent);
  }
  // In the place of those two, for a replay: the process as its recording has it.
  void recorded_caller_is(const event::Process& process) { process_ = process; }
  // Also for a replay, before each start.
  void recorded_own_scale_is(std::optional<std::uint64_t> scale) { recorded_own_scale_ = scale; }

 private:
  struct Caller {
    std::uint32_t process = 0;
    std::uint32_t parent = 0;
  };

  void begin_access();
  void send(const RegisterWrite& access, event::Write::Effect effect);
  event::Operand send_pages(const Operand& operand, MemoryPort& memory, bool with_data);
  [[nodiscard]] std::string_view name_of(std::uint32_t offset);

  const Params& params_;
  Reporter& reporter_;
  Clock clock_;
  bool sends_data_;
  std::optional<Coverage> coverage_;
  std::string unknown_name_;
  bool opened_ = false;
  bool write_came_ = false;
  Callers callers_;
  Caller caller_;
  OwnScales own_scales_;
  std::optional<std::uint64_t> recorded_own_scale_;
  std::uint32_t latest_caller_ = 0;  // that made an access
  event::Process process_, sent_process_;
  std::unordered_map<std::uint64_t, std::uint64_t> page_digests_;
  std::deque<std::uint64_t> command_times_;  // of the operations that have not started
  std::uint64_t cycles_ = 0;
  std::uint64_t bus_free_ = 0;
};

}  // namespace presil::fpga
