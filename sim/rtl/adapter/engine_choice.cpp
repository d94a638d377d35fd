#include "sim/rtl/adapter/engine_choice.h"

#include "sim/rtl/adapter/lockstep_core.h"

namespace presil::rtl {

std::unique_ptr<fpga::Core> make_core(const fpga::Params& params, const Settings& settings) {
  if (settings.engine == EngineKind::model) return std::make_unique<fpga::ModelCore>(params.dma);
  const Plugin& plugin = chosen_plugin(params, settings);
  const StallPlan plan = stall_plan_of(settings);
  std::unique_ptr<RtlCore> core =
      settings.engine == EngineKind::rtl
          ? std::make_unique<RtlCore>(plugin, plan, params.period_ps())
          : std::make_unique<LockstepCore>(plugin, plan, params.period_ps());
  core->harness().simulation.configure(settings, {{"operation"}, {"cycle"}});
  return core;
}

}  // namespace presil::rtl
