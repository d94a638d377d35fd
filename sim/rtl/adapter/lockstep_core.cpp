#include "sim/rtl/adapter/lockstep_core.h"

#include <fmt/core.h>

#include "sim/rtl/adapter/operation_faults.h"

namespace presil::rtl {
namespace {

using fpga::Operation;
using fpga::Type;

std::string show_scale(std::uint64_t scale) {
  return "scale0 = " + element_of(Type::fp32, scale >> 32).text() +
         ", scale1 = " + element_of(Type::fp32, static_cast<std::uint32_t>(scale)).text();
}

}  // namespace

void LockstepCore::report_interrupts(const Operation& operation, std::uint64_t value,
                                     std::uint64_t expected) {
  report(Kind::mismatch, "interrupt", operation,
         fmt::format("the interrupt register is {:#x} in the RTL and {:#x} in the model", value,
                     expected));
}

void LockstepCore::check(const OperationRun& run) {
  const std::optional<std::uint64_t> model_scale = compare_output(run);
  // A scale that the design has shown is reported once, and not again at each read.
  const std::optional<std::uint64_t> scale = run.scale ? run.scale : model_scale;
  for (const RegisterRead& read : results_.finish(run, scale)) {
    report_read(read, *results_.expected(read.offset));
  }
}

std::optional<std::uint64_t> LockstepCore::compare_output(const OperationRun& run) {
  const Operation& operation = run.operation;
  fpga::MemoryPort& memory = *run.memory;
  const WriteLog::Audit audit = run.log.audit();
  if (const auto text = describe_stray_write(run, audit, simulation())) {
    report(Kind::mismatch, "stray write", operation, *text);
  }
  expected_.resize(operation.output.extent());
  const bool mapped = memory.map(operation.output) != nullptr;
  const fpga::Result model =
      model_.finish_into(operation, memory, mapped ? expected_.data() : nullptr);
  // The maximum runs on from one operation to the next, and so would a difference.
  scale_is_comparable_ |= operation.restarts_scale;
  if (model.bus_error) {
    scale_is_comparable_ = false;
    return std::nullopt;
  }
  if (const auto text = describe_missing_write(run, audit, expected_.data())) {
    report(Kind::mismatch, "missing write", operation, *text);
  }
  const auto wrong_data = describe_wrong_data(run, expected_.data(), simulation());
  if (wrong_data) {
    report(Kind::mismatch, fmt::format("data {}", info(operation.function.mode).name), operation,
           *wrong_data);
  }
  if (wrong_data || audit.missed || audit.stray) scale_is_comparable_ = false;
  if (scale_is_comparable_ && run.result.scale != model.scale) {
    scale_is_comparable_ = false;
    report(Kind::mismatch, "scale", operation,
           fmt::format("the scale differs in cycle {}\n  RTL:   {}\n  model: {}",
                       run.end_cycle - run.first_cycle, show_scale(run.result.scale),
                       show_scale(model.scale)));
  }
  if (!scale_is_comparable_) return std::nullopt;
  return model.scale;
}

void LockstepCore::on_scale_written() { results_.restart_scale(newest_unfinished()); }

void LockstepCore::on_handed_back() { results_.forget(); }

void LockstepCore::check_read(std::uint32_t offset, std::uint64_t value) {
  RegisterRead read{.offset = offset, .value = value, .awaited_operation = newest_unfinished()};
  const bool holds_results = ResultRegisters::has(offset);
  const std::optional<std::uint64_t> expected =
      holds_results ? results_.expected(offset) : design().written(offset);
  if (!expected || value == *expected || results_.may_also_read(offset, value)) return;
  read.moment = moment_of_latest_access();
  if (holds_results && read.awaited_operation != 0) return results_.defer(std::move(read));
  report_read(read, *expected);
}

void LockstepCore::report_read(const RegisterRead& read, std::uint64_t expected) {
  send_finding(
      {.kind = Kind::mismatch,
       .rule = "read " + name_of_register(read.offset),
       .message = read.moment + ": " + describe_wrong_read(read.offset, read.value, expected)},
      0);
}

}  // namespace presil::rtl
