#include "models/mlu/timing/timing_model.h"

#include <deque>

#include "models/base/context.h"
#include "models/mlu/timing/core_timer.h"
#include "models/mlu/timing/link.h"

namespace presil::mlu {
namespace {

constexpr std::int64_t backlog_limit = 1 << 15;

}  // namespace

struct TimingModel::Platform {
  Context context;
  Chip chip;
  Dispatcher dispatcher{chip.clusters * cores_per_cluster};
  Link dram{"dram", chip.timing.dram_gb_per_s};
  std::deque<Link> ports;
  std::deque<CoreTimer> timers;  // cluster by cluster, the memory core first

  explicit Platform(Chip description) : chip(std::move(description)) {
    for (int cluster = 0; cluster < chip.clusters; ++cluster) {
      Link& port =
          ports.emplace_back(sc_core::sc_gen_unique_name("port"), chip.timing.cluster_gb_per_s);
      port.downstream.bind(dram.upstream);
      for (int core = 0; core < JobShape::cluster_width; ++core) {
        timers.emplace_back(sc_core::sc_gen_unique_name("core"), dispatcher, chip.timing)
            .dram.bind(port.upstream);
      }
    }
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
  }
};

TimingModel::TimingModel(const Chip& chip) : platform_(std::make_unique<Platform>(chip)) {}

TimingModel::~TimingModel() { platform_->context.activate(); }

void TimingModel::begin(JobShape shape, std::uint64_t jobs, SpanListener* listener) {
  Platform& platform = *platform_;
  platform.context.activate();
  platform.dispatcher.listener = listener;
  const auto slots = static_cast<int>(std::min<std::uint64_t>(shape.slots(platform.chip), jobs));
  platform.dispatcher.begin(shape, slots, jobs);
  for (int slot = 0; slot < slots; ++slot) {
    // Block tasks spread over the clusters before any gets a second.
    const int clusters = platform.chip.clusters;
    const int first = shape.clusters != 0
                          ? slot * shape.cores()
                          : slot % clusters * JobShape::cluster_width + 1 + slot / clusters;
    for (int member = 0; member < shape.cores(); ++member) {
      platform.timers[first + member].enlist(slot, member, first + member);
    }
  }
}

Job& TimingModel::add_job() { return platform_->dispatcher.add_job(); }

void TimingModel::added(std::int64_t steps) {
  Dispatcher& dispatcher = platform_->dispatcher;
  dispatcher.backlog += steps;
  if (dispatcher.backlog < backlog_limit) return;
  platform_->context.activate();
  dispatcher.run(Dispatcher::in_order);
  if (dispatcher.backlog > backlog_limit * 3 / 4) dispatcher.run(backlog_limit / 2);
}

TimingModel::Result TimingModel::finish(bool abandoned) {
  Dispatcher& dispatcher = platform_->dispatcher;
  platform_->context.activate();
  if (abandoned) dispatcher.abandon();
  dispatcher.run(Dispatcher::in_order);
  return {dispatcher.end - dispatcher.start, dispatcher.dram_bytes};
}

}  // namespace presil::mlu
