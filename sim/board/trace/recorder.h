// Stands in front of a core, and sends all that passes as events.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>

#include "models/fpga/core_wrapper.h"
#include "sim/board/trace/coverage.h"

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

 private:
  void open();
  void send(const RegisterWrite& access, event::Write::Effect effect);
  event::Operand send_pages(const Operand& operand, Type type, MemoryPort& memory, bool with_data);
  [[nodiscard]] std::string_view name_of(std::uint32_t offset);

  const Params& params_;
  Reporter& reporter_;
  Clock clock_;
  bool sends_data_;
  std::optional<Coverage> coverage_;
  std::string unknown_name_;
  bool opened_ = false;
  bool write_came_ = false;
  std::map<std::uint32_t, RegisterWrite> settings_;  // each register's latest, for a forked child
  std::unordered_map<std::uint64_t, std::uint64_t> page_digests_;
  std::deque<std::uint64_t> command_times_;  // of the operations that have not started
  int inherited_ = 0;                        // of them, those that the parent process commanded
  int commanded_ = 0;
  bool started_ = false;
  std::uint64_t cycles_ = 0;
  std::uint64_t bus_free_ = 0;
};

}  // namespace presil::fpga
