#include "sim/rtl/adapter/rtl_core.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "models/fpga/scale.h"
#include "sim/rtl/adapter/hangs.h"
#include "sim/rtl/adapter/operation_faults.h"

namespace presil::rtl {
namespace {

using fpga::Operation;
using State = OperationRun::State;

constexpr std::uint32_t interrupt_offset = fpga::offset_of("INTERRUPT");
constexpr std::uint32_t scale_offset = fpga::offset_of("SCALE_PARAMETER");
constexpr std::uint64_t max_unmapped_bytes = 16 << 20;
constexpr std::uint64_t cycles_between_hang_checks = 1024;

// A wild length would have the design work through gigabytes of error responses.
std::optional<Finding> find_wild_length(const Operation& operation, fpga::MemoryPort& memory) {
  for (const fpga::Operand& operand : {operation.inputs()[0], operation.output}) {
    if (operand.extent() <= max_unmapped_bytes || memory.map(operand) != nullptr) continue;
    return Finding{.kind = Kind::out_of_bounds,
                   .rule = "wild length",
                   .message = fmt::format("the {} of {} bytes at {:#x} does not fit in memory",
                                          operand.name, operand.extent(), operand.address)};
  }
  return std::nullopt;
}

}  // namespace

RtlCore::RtlCore(const Plugin& plugin, const Settings& settings, std::uint64_t period_ps)
    : period_ps_(period_ps), design_(plugin, settings, period_ps, memory_) {
  attach_to_design();
}

void RtlCore::attach_to_design() {
  memory_.divert_to(nullptr);
  design_.on_interrupt = [this] { on_interrupt(); };
  design_.adapter().describe_moment = [this] { return context(); };
  simulation().show_cycles_from(std::nullopt);
}

std::string RtlCore::context() {
  const std::uint64_t cycle = design_.cycle();
  if (running() == nullptr) return "outside an operation, at " + simulation().time_of(cycle);
  return description_of(running()->operation) + ", " +
         simulation().when(cycle, running()->first_cycle);
}

std::string RtlCore::moment_of_latest_access() {
  const std::uint64_t cycle = design_.cycle() - 1;
  if (running() != nullptr && cycle >= running()->first_cycle) {
    return description_of(running()->operation) + ", " +
           simulation().when(cycle, running()->first_cycle);
  }
  // Waves show the reads after an operation as part of it, up to the next write.
  const bool is_after = shown_number_ == latest_ended_.number;
  return fmt::format("{} operation {} ({})", is_after ? "after" : "before", shown_number_,
                     simulation().time_of(cycle));
}

std::uint64_t RtlCore::newest_unfinished() const {
  std::uint64_t number = 0;
  for (const OperationRun& run : runs_) {
    if (run.state != State::explained) number = run.operation.number;
  }
  return number;
}

template <typename Action>
void RtlCore::guarded(Action action) {
  if (simulation().stopped()) return;
  try {
    if (!simulation().was_reset()) {
      show_number_in_waves();
      design_.reset();
    }
    action();
  } catch (const FinalFinding& thrown) {
    send_finding(thrown.finding, running() != nullptr ? running()->operation.number : 0);
  }
}

void RtlCore::hand_over(std::uint64_t number,
                        const std::function<void(FpgaDesign&, OperationMemory&)>& action) {
  latest_ended_.number = number - 1;  // a replay may have skipped that one
  guarded([&] {
    send_writes();
    show_number_in_waves();
    const std::uint64_t first_cycle = design_.cycle();
    action(design_, memory_);
    cycles_handed_over_ += design_.cycle() - first_cycle;
  });
  attach_to_design();
  on_handed_back();
}

OperationRun* RtlCore::oldest_in(State state) {
  const auto found = std::ranges::find(runs_, state, &OperationRun::state);
  return found != runs_.end() ? &*found : nullptr;
}

void RtlCore::write(const fpga::RegisterWrite& access, bool is_command) {
  if (!simulation().stopped()) pending_.push_back({access, is_command});
}

void RtlCore::explain_command(const Operation& operation, fpga::MemoryPort& memory) {
  runs_.push_back({.operation = operation, .memory = &memory});
}

// The writes that set an operation up count as part of it.
void RtlCore::show_number_in_waves() {
  const OperationRun* next = oldest_in(State::explained);
  const std::uint64_t number = next != nullptr ? next->operation.number : latest_ended_.number + 1;
  if (std::exchange(shown_number_, number) == number) return;
  design_.adapter().begin_operation(number, design_.cycle());
}

void RtlCore::send_writes() {
  for (; !pending_.empty(); pending_.pop_front()) {
    const auto& [access, is_command] = pending_.front();
    if (is_command) {
      OperationRun* run = oldest_in(State::explained);
      if (run == nullptr) return;
      send_command(access, *run);
    } else {
      if (running() == nullptr) show_number_in_waves();
      design_.write(access);
      const bool restarts_scale = access.offset - (access.offset % 8) == scale_offset;
      if (restarts_scale) {
        lacks_scale_ = nullptr;
        scale_written_cycle_ = design_.cycle();
        on_scale_written();
      }
    }
    make_own_reads();
  }
}

void RtlCore::send_command(const fpga::RegisterWrite& access, OperationRun& run) {
  if (running() == nullptr) design_.take_waiting_response();
  if (raised_ != 0) kept_ |= take_interrupts();
  run.state = State::commanded;
  if (running() == nullptr) begin(run);
  if (auto finding = find_wild_length(run.operation, *run.memory)) {
    design_.adapter().stop(std::move(*finding));
  }
  run.log = std::exchange(spare_log_, {});
  run.log.begin(run.operation.output, design_.memory_port().data_bytes());
  design_.write(access);
}

// Its stalls follow from its number, and not from what came before it.
void RtlCore::begin(OperationRun& run) {
  run.first_cycle = run.last_transfer = design_.cycle();
  memory_.serve(&run);
  shown_number_ = run.operation.number;
  design_.adapter().begin_operation(run.operation.number, run.first_cycle);
  design_.adapter().restart_stalls(run.operation.number);
  simulation().show_cycles_from(run.first_cycle);
}

void RtlCore::on_interrupt() {
  if (running() != nullptr) return end_running();
  const bool is_first_cycle = design_.cycle() == 1;
  design_.adapter().stop({.kind = Kind::protocol,
                          .rule = is_first_cycle ? "reset" : "idle interrupt",
                          .message = is_first_cycle ? "irq_o is high at the end of reset"
                                                    : "irq_o rose while no operation is running"});
}

void RtlCore::end_running() {
  OperationRun& run = *running();
  // The bursts of an operation that has been waiting may be under way already.
  const bool is_last = &run == &runs_.back() || runs_.back().state != State::commanded;
  const std::string open = is_last ? design_.memory_port().open_transaction() : "";
  if (!open.empty()) {
    design_.adapter().stop({.kind = Kind::protocol,
                            .rule = "early interrupt",
                            .message = "irq_o rose in the middle of a transaction, on " + open});
  }
  run.state = State::ended;
  run.end_cycle = design_.cycle();
  run.result.interrupt = run.operation.interrupt_bit;
  run.result.cycles = run.end_cycle - run.first_cycle;
  run.result.pins = design_.adapter().pin_digest();
  raised_ |= run.operation.interrupt_bit;
  latest_ended_ = run.operation;
  // irq_o lags behind the registers, so a restart just before it may have come after the result.
  const bool may_have_lost_scale =
      scale_written_cycle_ > run.first_cycle &&
      run.end_cycle - scale_written_cycle_ <= FpgaDesign::max_cycles_of_line_delay;
  lacks_scale_ = may_have_lost_scale ? nullptr : &run;
  memory_.serve(nullptr);
  simulation().show_cycles_from(std::nullopt);
  if (OperationRun* next = oldest_in(State::commanded)) begin(*next);
}

// It has ended at some time since the one before it, whose scale may thus have been read too late.
void RtlCore::end_running_behind_high_line() {
  for (OperationRun& run : runs_) run.scale.reset();
  end_running();
}

void RtlCore::make_own_reads() {
  while (true) {
    if (OperationRun* run = lacks_scale_) {
      const std::uint64_t scale = design_.read(scale_offset);
      if (lacks_scale_ != run) continue;  // the next operation has ended meanwhile
      run->scale = scale;
      lacks_scale_ = nullptr;
    } else if (raised_ != 0 && running() != nullptr) {
      kept_ |= take_interrupts();
    } else {
      return;
    }
  }
}

void RtlCore::await_line(bool level) {
  const std::uint64_t limit = design_.cycle() + FpgaDesign::max_cycles_of_line_delay;
  while (design_.adapter().is_line_high() != level && design_.cycle() < limit) {
    design_.run(limit - design_.cycle());
  }
}

// Reads INTERRUPT, and holds it against what irq_o has shown. An operation that ends during the
// read may be in the value or not.
std::uint64_t RtlCore::take_interrupts() {
  const std::uint64_t due = raised_;
  const std::uint64_t value = design_.read(interrupt_offset);
  if (value != 0 && raised_ == 0) await_line(true);
  if (value != 0 && raised_ == 0) {
    const bool is_repeated = (value & latest_taken_) != 0;
    design_.adapter().stop(
        {.kind = Kind::protocol,
         .rule = "interrupt line",
         .message = fmt::format("INTERRUPT reads {:#x} while irq_o stays low{}", value,
                                is_repeated ? "; perhaps a read did not clear it" : "")});
  }
  if (running() != nullptr && (value & running()->operation.interrupt_bit) != 0) {
    end_running_behind_high_line();
  }
  if ((due & ~value) != 0 || (value & ~raised_) != 0) {
    report_interrupts(latest_ended_, value, std::exchange(raised_, 0));
  }
  if (value != 0) latest_taken_ = value;
  raised_ &= ~value;
  if (raised_ != 0) return value;
  await_line(false);
  if (!design_.adapter().is_line_high()) return value;
  if (running() == nullptr) {
    design_.adapter().stop({.kind = Kind::protocol,
                            .rule = "sticky interrupt",
                            .message = "a read did not clear the interrupt"});
  }
  end_running_behind_high_line();
  return value;
}

std::optional<std::uint64_t> RtlCore::read(std::uint32_t offset, std::uint64_t lanes) {
  std::optional<std::uint64_t> value;
  guarded([&] {
    send_writes();
    if (offset == interrupt_offset) {
      value = take_interrupts() | kept_;
      // AXI4-Lite has no strobes for a read, so the design has cleared the other lanes too.
      kept_ = *value & ~lanes;
      for (OperationRun& run : runs_) {
        run.was_shown |= run.state == State::ended && (*value & run.operation.interrupt_bit) != 0;
      }
    } else if (pending_.empty()) {
      value = design_.read(offset);
      check_read(offset, *value);
    }
    make_own_reads();
  });
  return value;
}

std::optional<std::uint64_t> RtlCore::run_to(std::uint64_t ps) {
  const std::uint64_t last_cycle =
      cycles_handed_over_ + (ps / period_ps_) + (ps % period_ps_ != 0 ? 1 : 0);
  const auto has_ended = [&] { return !runs_.empty() && runs_.front().state == State::ended; };
  guarded([&] {
    send_writes();
    while (design_.cycle() < last_cycle && !has_ended()) {
      const std::uint64_t left = last_cycle - design_.cycle();
      design_.run(running() != nullptr ? std::min(left, cycles_between_hang_checks) : left);
      make_own_reads();
      if (running() == nullptr) continue;
      if (auto hang = find_hang(design_, *running())) design_.adapter().stop(std::move(*hang));
    }
  });
  if (simulation().stopped() && !runs_.empty()) return now_ps();
  if (!has_ended()) return std::nullopt;
  const OperationRun& run = runs_.front();
  if (run.end_cycle > last_cycle && !run.was_shown) return std::nullopt;
  return time_of(run.end_cycle);
}

std::uint64_t RtlCore::start(const Operation& /*operation*/, fpga::MemoryPort& memory) {
  design_.adapter().set_memory_latency(memory.latency_cycles());
  return 0;
}

fpga::Result RtlCore::finish(const Operation& operation, fpga::MemoryPort& memory) {
  OperationRun& run = runs_.front();
  fpga::Result result{.cycles = 1};
  if (!simulation().stopped()) {
    if (operation.restarts_scale) latest_scale_ = fpga::scale_after_restart;
    latest_scale_ =
        run.scale ? *run.scale
                  : fpga::scale_of_larger_magnitude(latest_scale_, scale_of(operation, memory));
    run.result.scale = latest_scale_;
    if (const auto text = describe_stray_read(run, simulation())) {
      report(Kind::out_of_bounds, "stray read", run.operation, *text);
    }
    check(run);
    run.log.commit(memory);
    design_.adapter().checkpoint();
    result = run.result;
  }
  spare_log_ = std::move(run.log);
  runs_.pop_front();
  return result;
}

void RtlCore::check(const OperationRun& run) {
  const WriteLog::Audit audit = run.log.audit();
  if (const auto text = describe_stray_write(run, audit, simulation())) {
    report(Kind::out_of_bounds, "stray write", run.operation, *text);
  }
  if (!audit.missed || run.result.bus_error) return;
  report(Kind::protocol, "missing write", run.operation,
         fmt::format(
             "the RTL raised its interrupt with {} bytes of the output not written, from byte {}",
             audit.misses, *audit.missed - run.operation.output.address));
}

void RtlCore::report_interrupts(const Operation& operation, std::uint64_t value,
                                std::uint64_t expected) {
  report(Kind::protocol, "interrupt", operation,
         fmt::format("the RTL's interrupt register is {:#x}, but {} {:#x}", value,
                     expected == operation.interrupt_bit ? "this engine's bit is"
                                                         : "the engines that have ended have",
                     expected));
}

void RtlCore::report(Kind kind, std::string rule, const Operation& operation,
                     const std::string& message) {
  send_finding({.kind = kind,
                .rule = std::move(rule),
                .message = description_of(operation) + ": " + message},
               operation.number);
}

}  // namespace presil::rtl
