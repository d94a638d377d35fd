#include "sim/mlu/rtl/engine.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/align/align_up.hpp>

#include "sim/mlu/rtl/audit.h"
#include "sim/mlu/rtl/choice.h"

namespace presil::rtl {
namespace {

enum Label : std::size_t { cycle_label, operation_label, core_label, task_label, builtin_label };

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
      traced_cores_(reporter.settings().waves.cores),
      counts_(mlu::builtins().size()) {
  require_traced_cores(machine.chip(), reporter.settings());
  if (reporter.settings().engine == EngineKind::lockstep) lockstep_.emplace();
  harness_.keeps_writes = lockstep_.has_value();
  simulation_.configure(reporter.settings(),
                        {{"cycle"}, {"operation"}, {"core"}, {"task"}, {"builtin", true}});
  simulation_.report_at_end = report_;
  machine.vector_engine = this;
}

RtlVectorEngine::~RtlVectorEngine() { machine_.vector_engine = nullptr; }

void RtlVectorEngine::begin_launch() {
  harness_.begin(++operation_);
  places_.clear();
  placed_bytes_ = 0;
}

std::uint64_t RtlVectorEngine::end_launch() {
  simulation_.checkpoint();
  return simulation_.digest_value();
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
    placed_bytes_ += boost::alignment::align_up(object->bytes, sizeof(Line));
  }
  const std::uint64_t begin = found->second + (extent.begin - mlu::word(object->begin));
  window = {Word(begin), Word(begin + extent.bytes), mlu::as(extent.begin)};
  return begin + extent.bytes < word_limit;
}

void RtlVectorEngine::choose_tracing(const mlu::Core& core, const mlu::Builtin& builtin) {
  const auto has_core = [&](const NumberRange& range) { return range.holds(number_of(core)); };
  const bool is_traced = traced_cores_.empty() || std::ranges::any_of(traced_cores_, has_core);
  WaveTap* const tap = simulation_.choose_tracing(operation_, is_traced);
  if (tap == nullptr) return;
  tap->set(core_label, number_of(core));
  tap->set(task_label, core.identity.task_id);
  tap->set(builtin_label, builtin.name);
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
  if (simulation_.stopped())
    throw FinalFinding(
        {.kind = Kind::protocol, .message = "the RTL cannot go on after its earlier failure"});
  Instruction& instruction = encoded->instruction;
  instruction.op_dst_i = work.dst.begin;
  instruction.op_a_i = work.a.begin;
  if (instruction.op_reads_b_i != 0) instruction.op_b_i = work.b.begin;
  work.instructions = {&instruction, 1};
  work.elements = encoded->elements;

  choose_tracing(core, builtin);
  if (lockstep_) lockstep_->predict(bound, call, *encoded);
  ++*counts.rtl;
  const auto context = [&] {
    return title_of(core, builtin) + ", " + simulation_.when(simulation_.cycle());
  };
  const VectorHarness::Result result =
      simulation_.guarded(context, [&] { return harness_.run(work); });
  *counts.rtl_cycles += result.cycles;
  for (const Finding& it : audit_accesses(harness_, work.dst, result, lockstep_.has_value())) {
    report(it.kind, it.rule, core, builtin, it.message);
  }
  if (!lockstep_) return result.cycles;

  const Lockstep::WhenWritten when_written = times_of_writes(harness_, work.dst);
  if (const auto message = lockstep_->compare(builtin, call, *encoded, when_written)) {
    report(Kind::mismatch, "data", core, builtin, *message);
  }
  return result.cycles;
}

void RtlVectorEngine::report(Kind kind, const std::string& rule, const mlu::Core& core,
                             const mlu::Builtin& builtin, const std::string& message) {
  report_({.kind = kind,
           .rule = rule,
           .message = fmt::format("operation {}, {}: {}: {}", operation_, core.name(),
                                  title_of(core, builtin), message),
           .stack = core.stack()});
}

}  // namespace presil::rtl
