// The report's "operations": how many each engine has had, and their cycles.
#pragma once

#include <array>

#include "models/fpga/engines.h"
#include "sim/session/reporter.h"

namespace presil::fpga {

class OperationCounts {
 public:
  explicit OperationCounts(Reporter& reporter) : reporter_(reporter) {}

  void started(const Operation& operation) {
    const Row& row = row_of(operation);
    ++*row.count;
    if (row.on_model != nullptr) ++*row.on_model;
  }
  void took(const Operation& operation, std::uint64_t cycles) {
    *row_of(operation).cycles += cycles;
  }

 private:
  struct Row {
    Reporter::Counter* count = nullptr;
    Reporter::Counter* cycles = nullptr;
    Reporter::Counter* on_model = nullptr;  // in a run on RTL, for an engine that the design lacks
  };

  Row& row_of(const Operation& operation) {
    Row& row = rows_.at(static_cast<std::size_t>(operation.engine));
    if (row.count == nullptr) {
      row = {&reporter_.counter("operations", operation.name, "count"),
             &reporter_.counter("operations", operation.name, "cycles")};
      if (reporter_.settings().runs_rtl() && !info(operation.engine).has_rtl) {
        row.on_model = &reporter_.counter("operations", operation.name, "on_model");
      }
    }
    return row;
  }

  Reporter& reporter_;
  std::array<Row, engines.size()> rows_;
};

}  // namespace presil::fpga
