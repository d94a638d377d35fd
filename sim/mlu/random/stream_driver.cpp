#include "sim/mlu/random/stream_driver.h"

#include <fmt/core.h>

#include "sim/mlu/rtl/audit.h"
#include "sim/mlu/rtl/choice.h"
#include "traces/events/hash.h"

namespace presil::rtl {
namespace {

constexpr int resets_in_check = 32;
constexpr std::uint64_t max_gap_cycles = 24;
// More than an instruction takes from the queue to its first write.
constexpr std::uint64_t idle_cycles = 24;

}  // namespace

StreamDriver::StreamDriver(RandomCalls& calls, VectorCoverage& coverage, Reporter& reporter)
    : calls_(calls),
      coverage_(coverage),
      reporter_(reporter),
      harness_(chosen_vector_plugin(calls.chip.generation(), reporter.settings()),
               stall_plan_of(reporter.settings()), mlu::Costs(calls.chip.timing).cycles(1)),
      random_(reporter.settings().seed) {
  harness_.keeps_writes = true;
  harness_.simulation.configure(reporter.settings(), {{"cycle"}, {"operation"}});
}

void StreamDriver::begin_operation(std::uint64_t number) {
  operation_ = number;
  harness_.simulation.choose_tracing(number);
}

std::string StreamDriver::title_of(std::size_t instruction) const {
  std::string operation = fmt::format("{}operation {}", phase_, operation_);
  if (instruction >= stream_.size()) return operation;
  return fmt::format("{}, instruction {} of {} ({})", operation, instruction + 1, stream_.size(),
                     describe(stream_[instruction]));
}

template <typename Action>
void StreamDriver::guarded(Action action) {
  Simulation& simulation = harness_.simulation;
  const auto context = [&] {
    return title_of(result_.ended) + ", " + simulation.when(simulation.cycle());
  };
  simulation.guarded(context, action);
}

void StreamDriver::start(std::span<const Call> calls, Pace pace) {
  stream_ = calls;
  pace_ = pace;
  instructions_.clear();
  work_ = {};
  result_ = {};
  for (const Call& call : calls) {
    instructions_.push_back(call.encoded.instruction);
    work_.elements += call.encoded.elements;
  }
  work_.instructions = instructions_;
  next_offer_ = 0;
  cycles_since_read_ = cycles_to_drain_ = std::nullopt;
  is_offering_ = has_just_taken_ = has_just_ended_ = false;
  harness_.start_run();
  aim_at_oldest();
}

// Writes come in the order of the instructions. A later one may read ahead, so only a single one
// is held to its own sources.
void StreamDriver::aim_at_oldest() {
  if (result_.ended == stream_.size()) return;
  const Call& call = stream_[result_.ended];
  work_.dst = calls_.window_of(call.encoded.dst);
  if (stream_.size() == 1) {
    work_.a = calls_.window_of(call.encoded.a);
    work_.b = calls_.window_of(call.encoded.b);
  } else {
    work_.a = calls_.all_of_nram();
  }
  result_.bytes_written = 0;
  result_.stray_read = result_.stray_write = std::nullopt;
  lockstep_.predict(calls_.bound(call), call.arguments, call.encoded);
}

bool StreamDriver::wants_to_offer() {
  if (result_.taken == stream_.size()) return false;
  if (is_offering_ || pace_ == Pace::back_to_back) return true;
  if (pace_ == Pace::with_gaps) return result_.cycles >= next_offer_;
  const std::size_t running = result_.taken - result_.ended;
  if (running == 0) return true;
  if (running > 1 || !cycles_since_read_ || !cycles_to_drain_) return false;
  return *cycles_since_read_ + lead_cycles_ >= *cycles_to_drain_;
}

// An instruction's last write tends to follow its last read as closely as the one before did.
void StreamDriver::time_the_pipeline() {
  const VectorPins& pins = harness_.pins();
  if ((pins.a_banks_o | pins.b_banks_o) != 0) {
    cycles_since_read_ = 0;
  } else if (cycles_since_read_ && pins.nram_grant_i != 0) {
    ++*cycles_since_read_;
  }
  if (!has_just_ended_) return;
  cycles_to_drain_ = std::exchange(cycles_since_read_, std::nullopt);
  lead_cycles_ = random_() % 3;
}

void StreamDriver::step() {
  const VectorHarness::Result before = result_;
  const bool offers = wants_to_offer();
  harness_.step(work_, offers, result_);
  note_coverage(before);
  has_just_taken_ = result_.taken != before.taken;
  has_just_ended_ = result_.ended != before.ended;
  is_offering_ = offers && !has_just_taken_;
  if (has_just_taken_) next_offer_ = result_.cycles + (random_() % max_gap_cycles);
  time_the_pipeline();
  if (!has_just_ended_) return;
  check_oldest(before.ended);
  aim_at_oldest();
}

void StreamDriver::note_coverage(const VectorHarness::Result& before) {
  const VectorPins& pins = harness_.pins();
  const auto hit_if = [&](bool happened, PortBin bin) {
    if (happened) coverage_.hit(bin);
  };
  if (pins.nram_grant_i == 0) {
    hit_if((pins.a_banks_o | pins.b_banks_o) != 0, PortBin::read_stalled);
    hit_if(pins.w_valid_o != 0, PortBin::write_stalled);
    hit_if((pins.w_valid_o & pins.w_last_o) != 0, PortBin::last_write_stalled);
  }
  if (pins.op_valid_i == 0) return;
  hit_if(pins.op_ready_o == 0, PortBin::offer_without_ready);
  hit_if(pins.op_ready_o != 0 && pins.nram_grant_i == 0, PortBin::offer_without_grant);
  if (is_offering_) return;
  hit_if(before.taken != before.ended, PortBin::offer_while_running);
  hit_if(has_just_taken_, PortBin::offers_back_to_back);
  hit_if(result_.ended != before.ended, PortBin::offer_at_last_write);
  hit_if(has_just_ended_, PortBin::offer_after_last_write);
  const Encoded& offered = stream_[before.taken].encoded;
  for (const Call& running : stream_.subspan(before.ended, before.taken - before.ended)) {
    const Extent& written = running.encoded.dst;
    hit_if(written.overlaps(offered.a) || written.overlaps(offered.b),
           PortBin::reads_earlier_result);
  }
}

void StreamDriver::check_oldest(std::size_t index) {
  const Call& call = stream_[index];
  std::vector<Finding> findings = audit_accesses(harness_, work_.dst, result_, true);
  if (auto message = lockstep_.compare(*call.builtin, call.arguments, call.encoded,
                                       times_of_writes(harness_, work_.dst))) {
    findings.push_back({.kind = Kind::mismatch, .rule = "data", .message = std::move(*message)});
  }
  for (Finding& finding : findings) {
    finding.message = title_of(index) + ": " + finding.message;
    reporter_.report(finding);
  }
}

void StreamDriver::stay_idle(std::uint64_t cycles) {
  stream_ = {};
  result_ = {};
  for (; cycles != 0; --cycles) harness_.step({}, false, result_);
  coverage_.hit(PortBin::idle);
}

void StreamDriver::check_resets() {
  phase_ = "the check of resets before ";
  const std::uint64_t key = ~operation_;  // apart from any operation's
  random_.seed(hash_next(reporter_.settings().seed, key));
  harness_.begin(key);
  for (int i = 0; i < resets_in_check; ++i) reset_in_mid_work();
}

void StreamDriver::reset_in_mid_work() {
  calls_.keep_within(random_, 8 << 10);
  std::vector<Call> calls(1 + (random_() % 8));
  for (Call& call : calls) {
    call = calls_.random_call(random_, 1000);
    RandomCalls::fill_sources(random_, call);
  }
  guarded([&] {
    start(calls, Pace::back_to_back);
    const VectorPins& pins = harness_.pins();
    const auto reads = [&] { return (pins.a_banks_o | pins.b_banks_o) != 0; };
    const auto has_work = [&] { return result_.ended < calls.size(); };
    for (std::uint64_t cycles = 1 + (random_() % 32); cycles != 0 && has_work(); --cycles) step();
    // A short instruction has few cycles with a request, so most resets wait for one.
    const std::uint64_t awaited = random_() % 3;
    while (awaited == 1 && has_work() && !reads()) step();
    while (awaited == 2 && has_work() && pins.w_valid_o == 0) step();
    if (has_work()) {
      if (reads()) coverage_.hit(PortBin::reset_while_reading);
      if (pins.w_valid_o != 0) coverage_.hit(PortBin::reset_while_writing);
      if (!has_request(pins)) coverage_.hit(PortBin::reset_without_request);
    }
    if (result_.taken > result_.ended + 1) coverage_.hit(PortBin::reset_with_waiting_instructions);
    const bool grants = random_() % 2 == 0;
    coverage_.hit(grants ? PortBin::reset_with_grant : PortBin::reset_without_grant);
    harness_.reset(Simulation::reset_cycles, grants);
    stay_idle(idle_cycles);
  });
}

std::uint64_t StreamDriver::run(std::span<const Call> calls) {
  phase_ = "";
  random_.seed(hash_next(reporter_.settings().seed, operation_));
  harness_.begin(operation_);
  std::uint64_t cycles = 0;
  guarded([&] {
    start(calls, static_cast<Pace>(random_() % static_cast<std::uint64_t>(Pace::count)));
    while (result_.ended < calls.size()) step();
    cycles = result_.cycles;
    if (random_() % 4 == 0) stay_idle(idle_cycles);
  });
  harness_.simulation.checkpoint();
  return cycles;
}

}  // namespace presil::rtl
