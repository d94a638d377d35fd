// The report's "operations": how many each engine has had, and their cycles.
#pragma once

#include <array>

#include "models/fpga/engines.h"
#include "sim/session/reporter.h"

namespace presil::fpga {

class OperationCounts {
 public:
  explicit OperationCounts(Reporter& reporter) : reporter_(reporter) {}

  void started(const Operation& operation) { ++*row_of(operation).count; }
  void took(const Operation& operation, std::uint64_t cycles) {
    *row_of(operation).cycles += cycles;
  }

 private:
  struct Row {
    Reporter::Counter* count = nullptr;
    Reporter::Counter* cycles = nullptr;
  };

  Row& row_of(const Operation& operation) {
    Row& row = rows_.at(static_cast<std::size_t>(operation.engine));
    if (row.count == nullptr) {
      row = {&reporter_.counter("operations", operation.name, "count"),
             &reporter_.counter("operations", operation.name, "cycles")};
    }
    return row;
  }

  Reporter& reporter_;
  std::array<Row, engines.size()> rows_;
};

}  // namespace presil::fpga
