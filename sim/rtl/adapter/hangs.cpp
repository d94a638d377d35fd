#include "sim/rtl/adapter/hangs.h"

#include <fmt/core.h>

namespace presil::rtl {
namespace {

// Enough for a design that moves one byte a beat, and moves each twice.
std::uint64_t max_beats_of(const fpga::Operation& operation) {
  std::uint64_t beats = FpgaDesign::timeout_cycles + (2 * operation.output.extent());
  for (const fpga::Operand& input : operation.inputs()) beats += 2 * input.extent();
  return beats;
}

std::string stalled_on(const MemoryPort& port, const OperationRun& run) {
  if (std::string channel = port.open_transaction(); !channel.empty()) return channel;
  const std::uint64_t unwritten = run.log.audit().misses;
  if (unwritten == 0) return "the interrupt: all the output is written, but irq_o stays low";
  std::uint64_t to_read = 0;
  for (const fpga::Operand& input : run.operation.inputs()) to_read += input.row_bytes * input.rows;
  const std::uint64_t read = run.beats_read * port.data_bytes();
  const std::string readies = port.waiting_readies();
  const std::string remark = readies.empty() ? "" : "; " + readies;
  if (read >= to_read) {
    return fmt::format("channel AW: m_axi_awvalid stays low, with {} bytes still to write{}",
                       unwritten, remark);
  }
  return fmt::format(
      "channels AR and AW: m_axi_arvalid and m_axi_awvalid stay low, with {} of {} bytes read and "
      "{} still to write{}",
      read, to_read, unwritten, remark);
}

}  // namespace

std::optional<Finding> find_hang(FpgaDesign& design, const OperationRun& run) {
  const MemoryPort& port = design.memory_port();
  const std::uint64_t max_quiet_cycles =
      FpgaDesign::timeout_cycles + (3 * std::uint64_t{port.latency()});
  if (design.cycle() - run.last_transfer > max_quiet_cycles) {
    return Finding{
        .kind = Kind::hang,
        .rule = "stalled",
        .message = fmt::format("the design last moved at {}, {} cycles ago, and is stalled on {}",
                               design.adapter().simulation().time_of(run.last_transfer),
                               design.cycle() - run.last_transfer, stalled_on(port, run))};
  }
  if (run.beats_read + run.beats_written <= max_beats_of(run.operation)) return std::nullopt;
  return Finding{.kind = Kind::hang,
                 .rule = "endless",
                 .message = fmt::format(
                     "the design does not stop: it has asked for {} beats on channel R and {} on "
                     "channel W, for an output of {} bytes",
                     run.beats_read, run.beats_written, run.operation.output.extent())};
}

}  // namespace presil::rtl
