// A board whose engines are a Verilated design, in lockstep with the models.
#pragma once

#include <cstdlib>

#include "sim/rtl/adapter/lockstep_core.h"
#include "testbench/models/fpga/rig.h"
#include "testbench/support/run.h"

namespace presil::fpga::test {

// One of the designs that the build makes. PRESIL_RTL_DESIGNS names a folder to take them from
// instead, and PRESIL_RTL_COVERAGE one for their counts.
inline const rtl::Plugin& design(const std::string& name) {
  const char* folder = std::getenv("PRESIL_RTL_DESIGNS");
  const bool shipped = name == "fp16" || name == "int8";
  const std::string built = presil::test::built(shipped ? "lib" : "tests");
  return rtl::load_plugin((folder != nullptr ? folder : built) + "/rtl-" + name + ".so");
}

// Keeps what each operation ended with.
class KeepingCore : public rtl::LockstepCore {
 public:
  using LockstepCore::LockstepCore;

  Result finish(const Operation& operation, MemoryPort& memory) override {
    return results.emplace_back(LockstepCore::finish(operation, memory));
  }

  std::vector<Result> results;
};

inline Settings settings_for(const rtl::StallPlan& plan, bool keeps_digests = false) {
  Settings settings;
  settings.seed = plan.seed;
  settings.rtl.stall_percent = plan.percent;
  settings.digests = keeps_digests;
  if (const char* folder = std::getenv("PRESIL_RTL_COVERAGE"))
    settings.rtl.coverage_folder = folder;
  return settings;
}

template <typename CoreType = rtl::LockstepCore>
class RtlRig : public Rig {
 public:
  RtlRig(const rtl::Plugin& plugin, const Params& params, const rtl::StallPlan& plan,
         std::size_t memory_bytes = 1 << 20, bool keeps_digests = false)
      : RtlRig(params, memory_bytes,
               new CoreType(plugin, settings_for(plan, keeps_digests), params.period_ps())) {}

  CoreType& core;

 private:
  RtlRig(const Params& params, std::size_t memory_bytes, CoreType* core)
      : Rig(params, memory_bytes, std::unique_ptr<Core>(core)), core(*core) {}
};

}  // namespace presil::fpga::test
