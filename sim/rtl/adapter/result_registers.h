// What HARDWARE_STATUS and SCALE_PARAMETER should read in lockstep.
//
// They change as an operation ends, which a read can show before the interrupt line does, and so
// before the model has run. Such a read is put off until its operation has finished.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "models/fpga/register_map.h"
#include "sim/rtl/adapter/operation_run.h"

namespace presil::rtl {

struct RegisterRead {
  std::uint32_t offset = 0;
  std::uint64_t value = 0;
  std::uint64_t awaited_operation = 0;  // the newest that had not finished then, or 0
  std::string moment;                   // for a finding
};

class ResultRegisters {
 public:
  static bool has(std::uint32_t offset);

  // Nothing where that is not known, as for the scale after a bus error.
  [[nodiscard]] std::optional<std::uint64_t> expected(std::uint32_t offset) const;
  // A write of the scale that meets an operation's end may come before that end or after it.
  [[nodiscard]] bool may_also_read(std::uint32_t offset, std::uint64_t value) const;

  // `awaited_operation` is as in RegisterRead.
  void restart_scale(std::uint64_t awaited_operation);
  void forget();
  void defer(RegisterRead read) { deferred_.push_back(std::move(read)); }

  // Returns the reads that were put off, and that no operation's results can explain any more.
  std::vector<RegisterRead> finish(const OperationRun& run, std::optional<std::uint64_t> scale);

 private:
  std::optional<std::uint64_t> status_ = fpga::hardware_status(false);
  std::optional<std::uint64_t> scale_ = fpga::scale_after_restart;
  std::uint64_t restarted_during_ = 0;  // that operation
  std::uint64_t latest_finished_ = 0;
  std::vector<RegisterRead> deferred_;
};

}  // namespace presil::rtl
