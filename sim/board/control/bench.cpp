#include "sim/board/control/bench.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "sim/board/control/exact_jobs.h"
#include "sim/rtl/adapter/hangs.h"
#include "sim/rtl/adapter/operation_faults.h"

namespace presil::fpga::control {
namespace {

using rtl::FpgaDesign;
using State = rtl::OperationRun::State;

constexpr std::uint32_t interrupt_offset = offset_of("INTERRUPT");
constexpr std::uint32_t status_offset = offset_of("HARDWARE_STATUS");
constexpr std::uint32_t scale_offset = offset_of("SCALE_PARAMETER");
constexpr std::uint64_t cycles_between_hang_checks = 1024;
// After that many the check waits for the line, which keeps the waves of a hang short.
constexpr std::uint64_t max_polls = 200;
// From an output's last response to the interrupt. A slower design only misses a bin.
constexpr std::uint64_t usual_cycles_to_interrupt = 100;

}  // namespace

Engine engine_of(const Job& job) {
  return info(job.function.mode).inputs == 1 ? Engine::bypass : Engine::ew_add;
}

Engine other_than(Engine engine) {
  return engine == Engine::bypass ? Engine::ew_add : Engine::bypass;
}

Bench::Bench(FpgaDesign& design, const Params& params, stimulus::Random& random,
             ControlCoverage& coverage, std::string title)
    : random(random),
      coverage(coverage),
      design_(design),
      params_(params),
      title_(std::move(title)),
      first_cycle_(design.cycle()),
      memory_(design, runs_, params, random),
      commands_(params.interface),
      model_(params) {
  design_.on_interrupt = [this] { watch_line(); };
  design_.adapter().describe_moment = [this] { return moment(cycle()); };
  design_.adapter().simulation().show_cycles_from(first_cycle_);
}

void Bench::cover(std::string_view group, Engine engine, std::string_view bin) {
  coverage.hit(group, fmt::format("{}, {}", info(engine).name, bin));
}

std::string Bench::moment(std::uint64_t cycle) const {
  return title_ + ", " + design_.adapter().simulation().when(cycle, first_cycle_);
}

void Bench::fail(Kind kind, std::string rule, std::string message, std::uint64_t cycle) {
  design_.adapter().simulation().stop_with(
      {.kind = kind, .rule = std::move(rule), .message = std::move(message)}, moment(cycle));
}

void Bench::fail_read(std::uint32_t offset, std::uint64_t value, std::uint64_t expected) {
  fail(Kind::mismatch, "read " + rtl::name_of_register(offset),
       rtl::describe_wrong_read(offset, value, expected), cycle() - 1);
}

// ---- Time

void Bench::pass(std::uint64_t cycles) { pass_until(cycle() + cycles); }

void Bench::pass_until(std::uint64_t last) {
  while (cycle() < last) {
    design_.run(last - cycle());
    watch_line();
  }
}

void Bench::restart_timing(std::uint32_t latency_cycles, std::uint64_t key) {
  design_.take_waiting_response();
  design_.adapter().wake(cycle());
  design_.adapter().set_memory_latency(latency_cycles);
  design_.adapter().restart_stalls(key);
}

void Bench::reset() {
  design_.reset();
  expect_reset_state();
}

void Bench::expect_reset_state() {
  runs_.clear();
  commands_ = RegisterFile(interface());
  model_ = ModelCore(params_);
  status_ = hardware_status(false);
  scale_ = scale_after_restart;
  is_maximum_known_ = true;
  design_.on_interrupt = [] {};
  design_.run(1);
  design_.on_interrupt = [this] { watch_line(); };
  if (design_.adapter().is_line_high()) {
    fail(Kind::protocol, "reset", "irq_o is high at the end of reset", cycle() - 1);
  }
}

// ---- Registers

void Bench::write(const RegisterWrite& access, const Manner& manner) {
  design_.write(access, manner);
  const Register* target = find_register(interface(), access.offset);
  if (target == nullptr || target->access == Access::read_only ||
      target->access == Access::read_clears) {
    return;
  }
  if (target->access != Access::write_restarts) {
    return commands_.store({target->offset, design_.written(target->offset)});
  }
  std::ignore = commands_.write(*target, access);
  scale_ = scale_after_restart;
  is_maximum_known_ = true;
}

std::optional<std::uint64_t> Bench::expected_value(std::uint32_t offset) const {
  if (find_register(interface(), offset) == nullptr) return 0;
  if (offset != status_offset && offset != scale_offset) return design_.written(offset);
  if (std::ranges::count(runs_, State::commanded, &Run::state) != 0) return std::nullopt;
  return offset == status_offset ? status_ : scale_;
}

void Bench::check_register(std::uint32_t offset) {
  if (offset == interrupt_offset) {
    poll();
    return;
  }
  const std::optional<std::uint64_t> expected = expected_value(offset);
  const bool has_register = find_register(interface(), offset) != nullptr;
  const std::uint64_t value = design_.read(offset, {.may_be_refused = !has_register});
  if (expected && value != *expected) fail_read(offset, value, *expected);
}

void Bench::check_all_registers() {
  for (const Register& entry : rtl_registers) {
    if (entry.is_on(interface())) check_register(entry.offset);
  }
}

// ---- Operations

Job Bench::draw_job(Engine engine, std::size_t least, std::size_t most) {
  Job job;
  do {
    job = exact_job(random, interface(), engine, least, most);
  } while (std::max(job.y + job.in_bytes(), job.out + job.out_bytes()) >
           memory_base + memory_.region_bytes());
  for (std::uint64_t* address : {&job.x, &job.y, &job.out}) {
    *address += memory_.region_of(engine) - memory_base;
  }
  return job;
}

void Bench::program(const Job& job) {
  Job programmed = job;
  programmed.restarts_scale |= !is_maximum_known_;
  std::vector<RegisterWrite> writes = writes_of(programmed, interface());
  writes.pop_back();
  const auto new_first = static_cast<std::ptrdiff_t>(random() % writes.size());
  std::ranges::rotate(writes, writes.begin() + new_first);
  for (const RegisterWrite& access : writes) write(access);
}

const Bench::Run& Bench::prepare_run(const Job& job) {
  const RegisterWrite access = writes_of(job, interface()).back();
  const Register& target = *find_register(interface(), access.offset);
  commands_.store(access);
  Run& run = runs_.emplace_back();
  run.operation = std::get<Operation>(commands_.take_command(target));
  run.memory = &memory_;
  run.state = State::commanded;
  run.first_cycle = first_cycle_;
  run.last_transfer = cycle();
  run.log.begin(run.operation.output, design_.memory_port().data_bytes());
  latest_poll_.reset();
  return run;
}

void Bench::command(const Job& job, const Manner& manner) {
  for (const Operand& input : prepare_run(job).operation.inputs()) {
    fill_exact(random, info(job.function.mode).input, {memory_.map(input), input.extent()});
  }
  design_.write(writes_of(job, interface()).back(), manner);
}

void Bench::run_on(const Job& job, std::uint32_t element) {
  program(job);
  std::byte* const input = memory_.map(prepare_run(job).operation.inputs().front());
  for (std::size_t i = 0; i < job.elements(); ++i)
    std::memcpy(input + (i * sizeof element), &element, sizeof element);
  design_.write(writes_of(job, interface()).back(), {});
  finish();
}

void Bench::run(const Job& job) {
  program(job);
  command(job);
  finish();
}

Bench::Run* Bench::oldest_running() {
  const auto found = std::ranges::find(runs_, State::commanded, &Run::state);
  return found != runs_.end() ? &*found : nullptr;
}

bool Bench::has_written_all(const Run& run) const {
  return run.beats_written != 0 && design_.memory_port().open_transaction().empty() &&
         !run.log.audit().missed;
}

Phase Bench::phase() const {
  const Run& run = runs_.front();
  if (run.state == State::ended) return Phase::ended;
  if (run.beats_read == 0) return Phase::before_first_read;
  if (run.beats_written == 0) return Phase::reading;
  return has_written_all(run) ? Phase::after_last_response : Phase::writing;
}

void Bench::wait_until(const std::function<bool()>& is_done, std::uint64_t cycles_between_looks) {
  pass_until(line_is_stale_until_);
  watch_line();
  while (!is_done()) {
    design_.run(cycles_between_looks);
    watch_line();
    watch_for_hang();
  }
}

void Bench::wait_for(Phase awaited) {
  const std::uint64_t cycles = awaited == Phase::ended ? cycles_between_hang_checks : 1;
  wait_until([&] { return phase() >= awaited; }, cycles);
}

void Bench::wait_for_last_output() {
  const auto is_written = [&] {
    return runs_.back().state == State::ended || has_written_all(runs_.back());
  };
  wait_until(is_written, 16);
  pass(usual_cycles_to_interrupt);
}

void Bench::watch_for_hang() {
  const Run* run = oldest_running();
  std::optional<Finding> hang = run != nullptr ? find_hang(design_, *run) : std::nullopt;
  if (!hang) return;
  const std::uint64_t bit = run->operation.interrupt_bit;
  const std::optional<std::uint64_t> polled = latest_poll_;
  if (polled && has_written_all(*run) && (design_.read(interrupt_offset) & bit) == 0) {
    fail(Kind::mismatch, "lost interrupt",
         rtl::describe_wrong_read(interrupt_offset, 0, bit) +
             " from this poll on, though all the output is written; a poll that meets the "
             "operation's end may have lost the bit",
         *polled);
  }
  fail(hang->kind, hang->rule, description_of(run->operation.function) + ": " + hang->message,
       run->last_transfer);
}

// A high line shows the end of the oldest operation, unless an earlier end explains it.
void Bench::watch_line() {
  if (!design_.adapter().is_line_high() || cycle() < line_is_stale_until_) return;
  if (runs_.empty()) {
    const bool follows_read = cycle() == line_is_stale_until_;
    fail(Kind::protocol, follows_read ? "sticky interrupt" : "idle interrupt",
         follows_read ? "a read did not clear the interrupt"
                      : "irq_o rose while no operation is running",
         cycle() - 1);
  }
  if (runs_.front().state != State::ended) end(runs_.front());
}

std::uint64_t Bench::poll(const Manner& manner) {
  const bool is_due = !runs_.empty() && runs_.front().state == State::ended;
  const bool was_line_high = design_.adapter().is_line_high();
  const std::uint64_t value = design_.read(interrupt_offset, manner);
  // Operations end in order, and one that ends during the read may be in the value or not.
  std::uint64_t expected = 0;
  std::size_t taken = 0;
  while (taken < runs_.size() && ((value & ~expected) != 0 || (is_due && taken == 0))) {
    const std::uint64_t bit = runs_[taken].operation.interrupt_bit;
    const bool has_ended = (value & bit) != 0 || has_written_all(runs_[taken]);
    if (!has_ended && runs_[taken].state != State::ended) break;
    expected |= bit;
    ++taken;
  }
  if (value != expected) fail_read(interrupt_offset, value, expected);
  if (is_due && !was_line_high) {
    fail(Kind::protocol, "interrupt line",
         fmt::format("INTERRUPT reads {:#x}, but irq_o has fallen", value), cycle() - 1);
  }
  for (; taken != 0; --taken) {
    if (runs_.front().state != State::ended) end(runs_.front());
    runs_.pop_front();
  }
  if (value != 0) line_is_stale_until_ = cycle() + FpgaDesign::max_cycles_of_line_delay + 1;
  latest_poll_ = cycle() - 1;
  return value;
}

void Bench::take_interrupts() {
  const bool polls = random() % 2 == 0;
  for (std::uint64_t i = 0; polls && i < max_polls && !runs_.empty(); ++i) {
    poll({.is_prompt = random() % 2 == 0});
    pass(random() % 2);
  }
  while (!runs_.empty()) {
    wait_for(Phase::ended);
    poll();
  }
}

void Bench::finish() {
  take_interrupts();
  for (const std::uint32_t offset : {status_offset, scale_offset, interrupt_offset}) {
    check_register(offset);
  }
  pass_until(line_is_stale_until_);
  watch_line();
}

void Bench::end(Run& run) {
  run.state = State::ended;
  if (Run* next = oldest_running()) {
    next->last_transfer = cycle();
  } else if (const std::string open = design_.memory_port().open_transaction(); !open.empty()) {
    fail(Kind::protocol, "early interrupt",
         "the interrupt came in the middle of a transaction, on " + open, cycle() - 1);
  }
  std::vector<std::byte> output(run.operation.output.extent());
  const Result result = model_.finish_into(run.operation, memory_, output.data());
  check_output(run, output.data());
  const bool carries_unknown = !scale_ && !run.operation.restarts_scale;
  status_ = hardware_status(run.result.bus_error);
  scale_ = result.scale;
  if (run.result.bus_error || carries_unknown) {
    scale_.reset();
    is_maximum_known_ = false;
  }
}

void Bench::check_output(const Run& run, const std::byte* expected) {
  rtl::Simulation& simulation = design_.adapter().simulation();
  const std::string name =
      fmt::format("{}, in its {}", title_, description_of(run.operation.function));
  const auto fail_if = [&](const std::optional<std::string>& text, Kind kind, const char* rule) {
    if (text) simulation.stop_with({.kind = kind, .rule = rule, .message = *text}, name);
  };
  const rtl::WriteLog::Audit audit = run.log.audit();
  fail_if(describe_stray_read(run, simulation), Kind::out_of_bounds, "stray read");
  fail_if(describe_stray_write(run, audit, simulation), Kind::out_of_bounds, "stray write");
  if (run.result.bus_error) return;
  if (const auto text = describe_missing_write(run, audit, expected)) {
    fail(Kind::mismatch, "missing write", *text, cycle() - 1);
  }
  fail_if(describe_wrong_data(run, expected, simulation), Kind::mismatch, "data");
}

}  // namespace presil::fpga::control
