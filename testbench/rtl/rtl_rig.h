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

template <typename CoreType = rtl::LockstepCore>
class RtlRig : public Rig {
 public:
  RtlRig(const rtl::Plugin& plugin, const Params& params, const rtl::StallPlan& plan,
         std::size_t memory_bytes = 1 << 20)
      : RtlRig(params, memory_bytes, new CoreType(plugin, plan, params.period_ps())) {}

  CoreType& core;
  rtl::Harness& harness;

 private:
  RtlRig(const Params& params, std::size_t memory_bytes, CoreType* core)
      : Rig(params, memory_bytes, std::unique_ptr<Core>(core)),
        core(*core),
        harness(core->harness()) {
    if (const char* folder = std::getenv("PRESIL_RTL_COVERAGE"))
      harness.simulation.coverage_folder = folder;
  }
};

}  // namespace presil::fpga::test
