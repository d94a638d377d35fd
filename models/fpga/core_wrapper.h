// A core that passes everything on to another, for those that add a step.
#pragma once

#include <memory>
#include <utility>

#include "models/fpga/core.h"

namespace presil::fpga {

class CoreWrapper : public Core {
 public:
  explicit CoreWrapper(std::unique_ptr<Core> inner) : inner_(std::move(inner)) {}

  void write(const RegisterWrite& access, bool is_command) override {
    inner_->write(access, is_command);
  }
  std::optional<std::uint64_t> read(std::uint32_t offset, std::uint64_t lanes) override {
    return inner_->read(offset, lanes);
  }
  std::uint64_t start(const Operation& operation, MemoryPort& memory) override {
    return inner_->start(operation, memory);
  }
  Result finish(const Operation& operation, MemoryPort& memory) override {
    return inner_->finish(operation, memory);
  }
  ClockedCore* clocked() override { return inner_->clocked(); }
  void report_to(FindingSink sink) override { inner_->report_to(std::move(sink)); }

 private:
  std::unique_ptr<Core> inner_;
};

}  // namespace presil::fpga
