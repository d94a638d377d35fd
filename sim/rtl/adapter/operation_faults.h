// What a design did wrong on the memory port in one operation, in the words of a finding. Each
// function gives nothing if there is no such fault. `expected` is the model's output.
#pragma once

#include <optional>
#include <string>

#include "sim/rtl/adapter/operation_run.h"
#include "sim/rtl/adapter/simulation.h"

namespace presil::rtl {

// The first burst from a page that holds no operand.
std::optional<std::string> describe_stray_read(const OperationRun& run,
                                               const Simulation& simulation);

// The first byte that was written outside the output's rows.
std::optional<std::string> describe_stray_write(const OperationRun& run,
                                                const WriteLog::Audit& audit,
                                                const Simulation& simulation);

std::optional<std::string> describe_missing_write(const OperationRun& run,
                                                  const WriteLog::Audit& audit,
                                                  const std::byte* expected);

// The first wrong element of those that were written, with its inputs, which must be in memory.
std::optional<std::string> describe_wrong_data(const OperationRun& run, const std::byte* expected,
                                               const Simulation& simulation);

}  // namespace presil::rtl
