#include "sim/rtl/adapter/rtl_core.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/fpga/register_map.h"

namespace presil::rtl {
namespace {

using fpga::offset_of;
using fpga::Operation;

constexpr std::uint64_t page_bytes = 4096;
constexpr std::size_t max_pending_writes = 256;
constexpr std::uint64_t max_unmapped_bytes = 16 << 20;

// A wild length would have the design work through gigabytes of error responses.
void require_plausible(const Operation& operation, fpga::MemoryPort& memory) {
  for (const fpga::Operand& operand : {operation.inputs()[0], operation.output}) {
    if (operand.extent() <= max_unmapped_bytes || memory.map(operand) != nullptr) continue;
    throw FinalFinding({.kind = Kind::out_of_bounds,
                        .rule = "wild length",
                        .message = fmt::format("the {} of {} bytes at {:#x} does not fit in memory",
                                               operand.name, operand.extent(), operand.address)});
  }
}

}  // namespace

template <typename Action>
void RtlCore::guarded(const Operation* operation, Action action) {
  Simulation& simulation = harness_.simulation;
  if (simulation.stopped()) return;
  const auto context = [&]() -> std::string {
    if (operation == nullptr) return "outside an operation";
    return description_of(*operation) + ", " + simulation.when(simulation.cycle());
  };
  simulation.choose_tracing(harness_.operation());
  try {
    simulation.guarded(context, [&] {
      if (!simulation.was_reset()) harness_.reset();
      action();
    });
  } catch (const FinalFinding& thrown) {
    send_finding(thrown.finding, operation != nullptr ? operation->number : 0);
  }
}

void RtlCore::send_up_to_command() {
  for (; !pending_.empty() && !pending_.front().is_command; pending_.pop_front()) {
    harness_.write(pending_.front().access);
  }
}

// Writes wait here, so that they meet the stalls of the operation that they set up.
void RtlCore::write(const fpga::RegisterWrite& access, bool is_command) {
  if (harness_.simulation.stopped()) return;
  pending_.push_back({access, is_command});
  unfinished_ += is_command ? 1 : 0;
  if (pending_.size() > max_pending_writes) guarded(nullptr, [&] { send_up_to_command(); });
}

std::optional<std::uint64_t> RtlCore::read(std::uint32_t offset) {
  std::optional<std::uint64_t> value;
  // During an operation the design is ahead of simulated time.
  if (unfinished_ != 0) return value;
  guarded(nullptr, [&] {
    send_up_to_command();
    value = harness_.read(offset);
  });
  return value;
}

std::uint64_t RtlCore::start(const Operation& operation, fpga::MemoryPort& memory) {
  std::uint64_t cycles = 1;
  result_ = {};
  harness_.seed(operation.number);
  guarded(nullptr, [&] {
    send_up_to_command();
    if (harness_.pins().irq_o != 0) {
      throw FinalFinding({.kind = Kind::protocol,
                          .rule = "idle interrupt",
                          .message = "irq_o is high before the command"});
    }
  });
  guarded(&operation, [&] {
    require_plausible(operation, memory);
    harness_.begin(operation.output, memory, memory.latency_cycles());
    harness_.write(pending_.front().access);
    pending_.pop_front();
    harness_.run_to_interrupt(operation);
    cycles = harness_.cycle();
    harness_.end();
    result_.pins = harness_.simulation.digest_value();
    result_.stalled = harness_.memory().stalled;
    result_.interrupt = harness_.read(offset_of("INTERRUPT"));
    result_.scale = harness_.read(offset_of("SCALE_PARAMETER"));
    result_.bus_error = harness_.memory().gave_error;
    if (harness_.read(offset_of("INTERRUPT")) != 0 || harness_.pins().irq_o != 0) {
      throw FinalFinding({.kind = Kind::protocol,
                          .rule = "sticky interrupt",
                          .message = "a read did not clear the interrupt"});
    }
    report_stray_read(operation);
    check(operation, memory, result_);
    harness_.simulation.checkpoint();
  });
  return cycles;
}

fpga::Result RtlCore::finish(const Operation& /*operation*/, fpga::MemoryPort& memory) {
  --unfinished_;
  if (!harness_.simulation.stopped()) harness_.memory().log.commit(memory);
  return result_;
}

void RtlCore::check(const Operation& operation, fpga::MemoryPort& /*memory*/,
                    const fpga::Result& result) {
  const WriteLog::Audit audit = harness_.memory().log.audit();
  report_stray(Kind::out_of_bounds, operation, audit);
  if (audit.missed && !result.bus_error) {
    report(Kind::protocol, "missing write", operation,
           fmt::format(
               "the RTL raised its interrupt with {} bytes of the output not written, from byte {}",
               audit.misses, *audit.missed - operation.output.address));
  }
  if (result.interrupt != operation.interrupt_bit) {
    report(Kind::protocol, "interrupt", operation,
           fmt::format("the RTL's interrupt register is {:#x}, but this engine's bit is {:#x}",
                       result.interrupt, operation.interrupt_bit));
  }
}

void RtlCore::report_stray_read(const Operation& operation) {
  for (const AxiMemory::Read& read : harness_.memory().bursts_read) {
    const auto holds = [page = read.address / page_bytes](const fpga::Operand& operand) {
      return page >= operand.address / page_bytes &&
             page * page_bytes < operand.address + operand.extent();
    };
    if (holds(operation.output) || std::ranges::any_of(operation.inputs(), holds)) continue;
    const fpga::Operand& first = operation.inputs()[0];
    return report(
        Kind::out_of_bounds, "stray read", operation,
        fmt::format("the RTL read from {:#x} in {}, where no operand is; {} starts at {:#x}",
                    read.address, harness_.simulation.when(read.cycle), first.name, first.address));
  }
}

void RtlCore::report_stray(Kind kind, const Operation& operation, const WriteLog::Audit& audit) {
  if (!audit.stray) return;
  const fpga::Operand& output = operation.output;
  const auto [address, value, cycle] = *audit.stray;
  const std::uint64_t offset = address - output.address;
  const std::string where =
      address < output.address ? fmt::format("{} bytes before the output", -offset)
      : offset >= output.extent()
          ? fmt::format("{} bytes past the output's end", offset - output.extent())
          : fmt::format("in the padding after row {}", offset / output.pitch_bytes);
  report(kind, "stray write", operation,
         fmt::format("the RTL wrote {:#04x} to {:#x}, {}, in {}; {} stray bytes in all", value,
                     address, where, harness_.simulation.when(cycle), audit.strays));
}

void RtlCore::report(Kind kind, std::string rule, const Operation& operation,
                     const std::string& message) {
  send_finding({.kind = kind,
                .rule = std::move(rule),
                .message = description_of(operation) + ": " + message},
               operation.number);
}

}  // namespace presil::rtl
