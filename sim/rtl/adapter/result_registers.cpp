#include "sim/rtl/adapter/result_registers.h"

#include <utility>

namespace presil::rtl {
namespace {

constexpr std::uint32_t status_offset = fpga::offset_of("HARDWARE_STATUS");
constexpr std::uint32_t scale_offset = fpga::offset_of("SCALE_PARAMETER");

}  // namespace

bool ResultRegisters::has(std::uint32_t offset) {
  return offset == status_offset || offset == scale_offset;
}

std::optional<std::uint64_t> ResultRegisters::expected(std::uint32_t offset) const {
  return offset == status_offset ? status_ : scale_;
}

bool ResultRegisters::may_also_read(std::uint32_t offset, std::uint64_t value) const {
  const bool met_an_end = restarted_during_ != 0 && latest_finished_ <= restarted_during_;
  return met_an_end && offset == scale_offset && value == fpga::scale_after_restart;
}

void ResultRegisters::restart_scale(std::uint64_t awaited_operation) {
  scale_ = fpga::scale_after_restart;
  restarted_during_ = awaited_operation;
}

void ResultRegisters::forget() {
  status_.reset();
  scale_.reset();
}

std::vector<RegisterRead> ResultRegisters::finish(const OperationRun& run,
                                                  std::optional<std::uint64_t> scale) {
  status_ = fpga::hardware_status(run.result.bus_error);
  scale_ = scale;
  latest_finished_ = run.operation.number;
  std::vector<RegisterRead> wrong;
  for (RegisterRead& read : std::exchange(deferred_, {})) {
    if (expected(read.offset).value_or(read.value) == read.value) continue;
    const bool awaits_another = read.awaited_operation > latest_finished_;
    (awaits_another ? deferred_ : wrong).push_back(std::move(read));
  }
  return wrong;
}

}  // namespace presil::rtl
