#include "models/mlu/core/scheduler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "models/base/other_stack.h"
#include "models/mlu/core/crash.h"

namespace presil::mlu {
namespace {

constexpr std::uint64_t progress_steps = 1 << 20;

// "tasks 0-2, 7 and the memory core of cluster 1"
std::string names_of(const std::vector<const Core*>& cores) {
  if (cores.size() == 1) return cores.front()->name();
  std::array<std::vector<int>, 2> numbers;
  for (const Core* core : cores) {
    const bool memory = core->is_memory_core();
    numbers.at(memory ? 1 : 0)
        .push_back(memory ? core->identity.cluster_id : core->identity.task_id);
  }
  std::string text;
  for (const std::vector<int>& list : numbers) {
    if (list.empty()) continue;
    text += text.empty() ? "" : " and ";
    text += fmt::format(
        fmt::runtime(&list == numbers.data() ? "task{0} " : "the memory core{0} of cluster{0} "),
        list.size() == 1 ? "" : "s");
    for (std::size_t first = 0, last = 0; first < list.size(); first = ++last) {
      while (last + 1 < list.size() && list[last + 1] == list[last] + 1) ++last;
      text += fmt::format("{}{}", first == 0 ? "" : ", ", list[first]);
      if (last != first) text += fmt::format("-{}", list[last]);
    }
  }
  return text;
}

}  // namespace

Scheduler::Scheduler(Machine& machine, const Launch& launch,
                     const std::vector<Variable*>& variables)
    : machine_(machine),
      launch_(launch),
      jobs_(std::uint64_t{launch.x} * launch.y * launch.z / launch.shape.tasks()),
      slots_(std::min<std::uint64_t>(jobs_, launch.shape.slots(machine.chip()))) {
  for (Variable* variable : variables) {
    if (variable->initial != nullptr) {
      if (variable->space != Space::gdram) initialised_.push_back(variable);
    } else if (variable->space != Space::gdram) {
      uninitialised_.push_back(variable);
    }
  }
  int next = 0;
  for (Slot& slot : slots_) {
    slot.barriers.resize(launch.shape.barrier_slots());
    if (launch.shape.clusters == 0 && next % JobShape::cluster_width == 0) ++next;
    while (std::ssize(slot.cores) < launch.shape.cores()) {
      slot.cores.push_back(&machine.cores_[next++]);
    }
  }
}

Outcome Scheduler::run() {
  machine_.stop_.reset();
  machine_.timing_.begin(launch_.shape, jobs_, launch_.listener);
  if (std::optional<Finding> crash = catch_crash([this] { run_jobs(); })) {
    OtherStack::leave();
    machine_.stop_ = std::move(crash);
  }
  const bool stopped = machine_.stop_.has_value();
  const TimingModel::Result result = machine_.timing_.finish(stopped);
  if (stopped) report_stop();
  return {result.duration, result.dram_bytes, stopped};
}

void Scheduler::report_stop() {
  machine_.stop_->final = true;
  const auto report = [this] { machine_.observer_.stopped(*machine_.stop_); };
  if (stopped_core_ != nullptr) {
    stopped_core_->visit(report);
  } else {
    report();
  }
}

void Scheduler::run_jobs() {
  for (bool busy = true; busy;) {
    busy = false;
    for (Slot& slot : slots_) {
      // Short jobs follow each other on the same cores, whose memory the host then has in cache.
      do {
        if (slot.running == 0 && jobs_started_ == jobs_) break;
        if (slot.running == 0) start_job(slot);
        take_turns(slot);
        if (machine_.stop_) return;
      } while (slot.running == 0);
      busy |= slot.running != 0;
    }
  }
}

void Scheduler::start_job(Slot& slot) {
  const JobShape shape = launch_.shape;
  const auto x = static_cast<std::int32_t>(launch_.x);
  const auto y = static_cast<std::int32_t>(launch_.y);
  const auto z = static_cast<std::int32_t>(launch_.z);
  const auto first_task = static_cast<std::int32_t>(jobs_started_++ * shape.tasks());
  Job& job = machine_.timing_.add_job();
  slot.running = shape.cores();

  for (int member = 0; member < shape.cores(); ++member) {
    Core& core = *slot.cores[member];
    const bool memory_core = shape.is_memory_core(member);
    const int cluster = member / JobShape::cluster_width;
    const int place = std::max(0, member % JobShape::cluster_width - 1);
    const std::int32_t task = first_task + cluster * cores_per_cluster + place;
    core.identity = {.task_id = task,
                     .task_x = task % x,
                     .task_y = task / x % y,
                     .task_z = task / x / y,
                     .task_dim = x * y * z,
                     .dim_x = x,
                     .dim_y = y,
                     .dim_z = z,
                     .core_id = memory_core ? memory_core_id : task % x % cores_per_cluster,
                     .core_dim = cores_per_cluster,
                     .cluster_id = cluster,
                     .cluster_dim = shape.clusters};
    core.cluster_copy = slot.cores[cluster * JobShape::cluster_width]->own_copy;
    // Only the checked code tells the simulator of a memory core's plain NRAM accesses.
    const Kernel& kernel = *launch_.kernel;
    core.assign({.entry = launch_.checked || memory_core ? kernel.checked : kernel.unchecked,
                 .arguments = launch_.arguments,
                 .shape = shape,
                 .member = member,
                 .trace = &job[member],
                 .barriers = slot.barriers.data(),
                 .checker = launch_.checked ? machine_.checker_ : nullptr,
                 .wide_wram = kernel.wide_wram != 0});
    initialise(core, member);
    if (!slot.used) fill_with_junk(core);
    if (launch_.checked) machine_.checker_->task_begins(core);
  }
  slot.used = true;
}

void Scheduler::initialise(const Core& core, int member) const {
  for (const Variable* variable : initialised_) {
    if (variable->space != Space::sram || member % JobShape::cluster_width == 0) {
      std::memcpy(variable->copies[core.own_copy], variable->initial, variable->bytes);
    }
  }
}

// Once for each copy, and only on cores that get a task, so later launches pay nothing for it.
void Scheduler::fill_with_junk(const Core& core) const {
  for (const Variable* variable : uninitialised_) {
    const std::uint64_t copy = variable->space == Space::sram ? core.cluster_copy : core.own_copy;
    Object& object = *machine_.memory().find(word(variable->copies[copy]));
    if (object.absent || std::exchange(object.used, true)) continue;
    std::memset(object.begin, junk_byte, object.bytes);
  }
}

void Scheduler::take_turns(Slot& slot) {
  bool any_ran = false;
  std::int64_t steps = 0;
  for (Core* core : slot.cores) {
    if (core->state() != Core::State::ready) continue;
    any_ran = true;
    const std::vector<Step>& trace = core->assignment().trace->steps;
    const std::int64_t before = std::ssize(trace);
    work_ += core->resume();
    work_ += std::exchange(machine_.spent_, 0);
    steps += std::ssize(trace) - before;
    if (core->state() == Core::State::finished) {
      --slot.running;
      work_at_last_end_ = work_;
    } else if (work_ - work_at_last_end_ > machine_.chip().hang_steps && !machine_.stop_) {
      report_hang(*core);
    }
    if (machine_.stop_) {
      stopped_core_ = core;
      return;
    }
  }
  if (!any_ran) {
    stopped_core_ = *std::ranges::find(slot.cores, Core::State::waiting, &Core::state);
    return report_deadlock(slot);
  }

  machine_.timing_.added(steps);
  if (work_ - work_at_last_progress_ > progress_steps) {
    work_at_last_progress_ = work_;
    machine_.observer_.progress();
  }
}

void Scheduler::report_deadlock(const Slot& slot) {
  Finding finding{.kind = Kind::barrier,
                  .rule = "deadlock",
                  .fix =
                      "every core that a barrier covers must reach it, the memory core "
                      "(coreId 0x80) too; one that has returned never arrives"};
  // Cores with the same stack are at the same place. Those that have returned have none.
  std::vector<std::pair<Stack, std::vector<const Core*>>> places;
  for (const Core* core : slot.cores) {
    const Stack stack = core->state() == Core::State::finished ? Stack() : core->stack();
    auto place = std::ranges::find_if(places, [&](const auto& it) { return it.first == stack; });
    if (place == places.end()) place = places.insert(place, {stack, {}});
    place->second.push_back(core);
  }
  std::string returned;
  for (const auto& [stack, cores] : places) {
    const bool one = cores.size() == 1;
    if (cores.front()->state() == Core::State::finished) {
      returned = fmt::format("; {} {} returned", names_of(cores), one ? "has" : "have");
      continue;
    }
    const std::string waits = fmt::format("{} wait{} in {}", names_of(cores), one ? "s" : "",
                                          cores.front()->waits_at()->name);
    if (finding.message.empty()) {
      finding.message = waits + " for ever";
      finding.stack = stack;
    } else {
      finding.others.push_back({waits, stack});
    }
  }
  finding.message += returned;
  machine_.stop_ = std::move(finding);
}

void Scheduler::report_hang(const Core& core) {
  machine_.stop_ = Finding{
      .kind = Kind::hang,
      .rule = "no task ends",
      .message = fmt::format("{} is still running, and no task has ended for {} steps of work",
                             core.name(), machine_.chip().hang_steps),
      .fix =
          "look for an endless loop; if the kernel is just that long, raise limits.hang_steps "
          "in a copy of the board file",
      .stack = core.stack()};
}

}  // namespace presil::mlu
