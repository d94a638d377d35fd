#include "sim/mlu/rtl/engine.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "sim/mlu/rtl/choice.h"
#include "sim/rtl/adapter/fault.h"

namespace presil::rtl {
namespace {

enum Label : std::size_t { cycle_label, operation_label, core_label, task_label, builtin_label };

// The device outlives the program's exit, so its simulation is ended from here.
struct EndAtExit {
  RtlVectorEngine* engine = nullptr;
  ~EndAtExit() {
    if (engine != nullptr) engine->end_simulation();
  }
} end_at_exit;

// Compute cores count from 0, four to a cluster.
std::uint64_t number_of(const mlu::Core& core) {
  constexpr int width = mlu::JobShape::cluster_width;
  return core.own_copy / width * mlu::cores_per_cluster + core.own_copy % width - 1;
}

std::string title_of(const mlu::Core& core, const mlu::Builtin& builtin) {
  return fmt::format("{} of {} on core {}", builtin.name, name_of(builtin.type), number_of(core));
}

}  // namespace

std::unique_ptr<RtlVectorEngine> RtlVectorEngine::open(mlu::Machine& machine, Reporter& reporter,
                                                       Report report) {
  if (reporter.settings().engine == EngineKind::model) return nullptr;
  return std::make_unique<RtlVectorEngine>(machine, reporter, std::move(report));
}

RtlVectorEngine::RtlVectorEngine(mlu::Machine& machine, Reporter& reporter, Report report)
    : machine_(machine),
      reporter_(reporter),
      report_(std::move(report)),
      harness_(chosen_vector_plugin(machine.chip().generation(), reporter.settings()),
               stall_plan_of(reporter.settings()), machine.costs().cycles(1)),
      tap_(WaveTap::open(harness_.design, reporter.settings(),
                         {{"cycle"}, {"operation"}, {"core"}, {"task"}, {"builtin", true}})),
      traced_cores_(reporter.settings().waves.cores),
      coverage_folder_(reporter.settings().rtl.coverage_folder),
      counts_(mlu::builtins().size()) {
  require_traced_cores(machine.chip(), reporter.settings());
  if (reporter.settings().engine == EngineKind::lockstep) lockstep_.emplace();
  harness_.keeps_writes = lockstep_.has_value();
  harness_.keeps_digests = reporter.settings().digests;
  machine.vector_engine = end_at_exit.engine = this;
}

RtlVectorEngine::~RtlVectorEngine() {
  harness_.design.save_coverage(coverage_folder_);
  machine_.vector_engine = end_at_exit.engine = nullptr;
}

void RtlVectorEngine::begin_launch() {
  harness_.begin(++operation_);
  places_.clear();
  placed_bytes_ = 0;
}

std::uint64_t RtlVectorEngine::end_launch() {
  // So that little is lost if the program is killed.
  harness_.design.flush();
  if (std::has_single_bit(++launches_)) harness_.design.save_coverage(coverage_folder_);
  return harness_.digest();
}

void RtlVectorEngine::end_simulation() {
  const char* why = has_run_ && !std::exchange(stopped_, true) ? harness_.design.finish() : nullptr;
  if (why != nullptr) {
    const Fault fault = stop_of_design(why);
    report_({.kind = fault.kind, .rule = fault.rule, .message = "RTL, at exit: " + fault.message});
  }
  harness_.design.flush();
  harness_.design.save_coverage(coverage_folder_);
}

RtlVectorEngine::Counts& RtlVectorEngine::counts_of(const mlu::Builtin& builtin) {
  Counts& counts = counts_[&builtin - mlu::builtins().data()];
  if (counts.rtl == nullptr) {
    const auto field = [&](const char* name) {
      return &reporter_.counter("builtins", builtin.name, name);
    };
    counts = {field("rtl"), field("model"), field("rtl_cycles")};
  }
  return counts;
}

// False unless the operand lies within one NRAM variable.
bool RtlVectorEngine::place(const Extent& extent, Window& window) {
  if (extent.bytes == 0) return true;
  const mlu::Object* const object = machine_.memory().find(extent.begin);
  if (object == nullptr || object->space != mlu::Space::nram || object->variable == nullptr ||
      !object->holds(extent.begin, extent.bytes)) {
    return false;
  }
  auto found = std::ranges::find(places_, object->variable, &decltype(places_)::value_type::first);
  if (found == places_.end()) {
    found = places_.emplace(places_.end(), object->variable, placed_bytes_);
    placed_bytes_ += (object->bytes + sizeof(Line) - 1) & -sizeof(Line);
  }
  const std::uint64_t begin = found->second + (extent.begin - mlu::word(object->begin));
  window = {Word(begin), Word(begin + extent.bytes), mlu::as(extent.begin)};
  return begin + extent.bytes < word_limit;
}

void RtlVectorEngine::choose_tracing(const mlu::Core& core, const mlu::Builtin& builtin) {
  const auto has_core = [&](const NumberRange& range) { return range.holds(number_of(core)); };
  const bool is_traced = traced_cores_.empty() || std::ranges::any_of(traced_cores_, has_core);
  tap_->trace(tap_->operations.holds(operation_) && is_traced);
  harness_.tap = tap_->tracing() ? tap_.get() : nullptr;
  if (!tap_->tracing()) return;
  tap_->set(operation_label, operation_);
  tap_->set(core_label, number_of(core));
  tap_->set(task_label, core.identity.task_id);
  tap_->set(builtin_label, builtin.name);
}

std::optional<std::uint64_t> RtlVectorEngine::run(mlu::Core& core, const mlu::Machine::Bound& bound,
                                                  const mlu::Arguments& call) {
  const mlu::Builtin& builtin = *bound.builtin;
  Counts& counts = counts_of(builtin);
  std::optional<Encoded> encoded = encode(builtin, call, machine_.chip().generation());
  VectorHarness::Work work;
  if (!encoded || !place(encoded->dst, work.dst) || !place(encoded->a, work.a) ||
      !place(encoded->b, work.b)) {
    ++*counts.model;
    return {};
  }
  if (stopped_)
    throw FinalFinding(
        {.kind = Kind::protocol, .message = "the RTL cannot go on after its earlier failure"});
  Instruction& instruction = encoded->instruction;
  instruction.op_dst_i = work.dst.begin;
  instruction.op_a_i = work.a.begin;
  if (instruction.op_reads_b_i != 0) instruction.op_b_i = work.b.begin;
  work.instructions = {&instruction, 1};
  work.elements = encoded->elements;

  if (tap_) choose_tracing(core, builtin);
  if (lockstep_) lockstep_->predict(bound, call, *encoded);
  has_run_ = true;
  ++*counts.rtl;
  VectorHarness::Result result;
  try {
    result = harness_.run(work);
  } catch (const Fault& fault) {
    stopped_ = true;
    throw FinalFinding({.kind = fault.kind,
                        .message = fmt::format("RTL, {}, {}: {}", title_of(core, builtin),
                                               harness_.when(harness_.cycle()), fault.message)});
  }
  *counts.rtl_cycles += result.cycles;
  audit(core, builtin, work, result);
  if (const auto found = lockstep_ ? lockstep_->compare(builtin, call, *encoded) : std::nullopt) {
    const auto cycle = harness_.cycle_of_write(work.dst.begin + found->offset);
    report(
        Kind::mismatch, "data", core, builtin,
        fmt::format("{}, {}\n{}", found->where,
                    cycle ? "written in " + harness_.when(*cycle) : "which the RTL did not write",
                    found->values));
  }
  return result.cycles;
}

void RtlVectorEngine::audit(const mlu::Core& core, const mlu::Builtin& builtin,
                            const VectorHarness::Work& work, const VectorHarness::Result& result) {
  const Window& dst = work.dst;
  if (const auto& read = result.stray_read) {
    report(Kind::out_of_bounds, "stray read", core, builtin,
           fmt::format("the RTL read the line at {:#x}, which holds no source, in {}",
                       read->address, harness_.when(read->cycle)));
  }
  if (const auto& write = result.stray_write) {
    const bool before = write->address < dst.begin;
    report(lockstep_ ? Kind::mismatch : Kind::out_of_bounds, "stray write", core, builtin,
           fmt::format("the RTL wrote to {:#x}, {} bytes {}, in {}", write->address,
                       before ? dst.begin - write->address : write->address - dst.end,
                       before ? "before the destination" : "past the destination's end",
                       harness_.when(write->cycle)));
  }
  if (result.bytes_written < dst.end - dst.begin) {
    report(lockstep_ ? Kind::mismatch : Kind::protocol, "missing write", core, builtin,
           fmt::format("the RTL ended the instruction with {} of {} bytes written",
                       result.bytes_written, dst.end - dst.begin));
  }
}

void RtlVectorEngine::report(Kind kind, const char* rule, const mlu::Core& core,
                             const mlu::Builtin& builtin, const std::string& message) {
  report_({.kind = kind,
           .rule = rule,
           .message = fmt::format("operation {}, {}: {}: {}", operation_, core.name(),
                                  title_of(core, builtin), message),
           .stack = core.stack()});
}

}  // namespace presil::rtl
