#include "sim/rtl/adapter/engine_choice.h"

#include "sim/rtl/adapter/lockstep_core.h"
#include "sim/rtl/adapter/mixed_core.h"

namespace presil::rtl {

std::unique_ptr<fpga::Core> make_core(const fpga::Params& params, const Settings& settings) {
  if (settings.engine == EngineKind::model) return std::make_unique<fpga::ModelCore>(params);
  const Plugin& plugin = chosen_plugin(params, settings);
  std::unique_ptr<RtlCore> rtl =
      settings.engine == EngineKind::rtl
          ? std::make_unique<RtlCore>(plugin, settings, params.period_ps())
          : std::make_unique<LockstepCore>(plugin, settings, params.period_ps());
  return std::make_unique<MixedCore>(params, std::move(rtl));
}

}  // namespace presil::rtl
