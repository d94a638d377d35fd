// RTL as the vector unit of an MLU's cores, alone or in lockstep with the model.
//
// Kernel code reaches NRAM through plain pointers, so each builtin runs to its last write before it
// returns. The unit is then empty, and one instance of it serves every core in turn.
#pragma once

#include <functional>

#include "models/mlu/core/vector_engine.h"
#include "sim/mlu/rtl/harness.h"
#include "sim/mlu/rtl/lockstep.h"
#include "sim/session/reporter.h"

namespace presil::rtl {

class RtlVectorEngine final : public mlu::VectorEngine {
 public:
  using Report = std::function<void(const Finding&)>;

  // Null under --engine model, which loads no Verilated code. Attaches itself to the machine.
  // Throws Error.
  static std::unique_ptr<RtlVectorEngine> open(mlu::Machine& machine, Reporter& reporter,
                                               Report report);

  RtlVectorEngine(mlu::Machine& machine, Reporter& reporter, Report report);
  ~RtlVectorEngine();

  // Launches and copies are numbered together, from 1.
  void count_copy() { ++operation_; }
  void begin_launch();
  // Returns the digest of the pins in the launch, or 0 if the run wants none.
  std::uint64_t end_launch();

  std::optional<std::uint64_t> run(mlu::Core& core, const mlu::Machine::Bound& bound,
                                   const mlu::Arguments& call) override;

 private:
  struct Counts {
    Reporter::Counter *rtl = nullptr, *model = nullptr, *rtl_cycles = nullptr;
  };

  Counts& counts_of(const mlu::Builtin& builtin);
  bool place(const Extent& extent, Window& window);
  void choose_tracing(const mlu::Core& core, const mlu::Builtin& builtin);
  void report(Kind kind, const std::string& rule, const mlu::Core& core,
              const mlu::Builtin& builtin, const std::string& message);

  mlu::Machine& machine_;
  Reporter& reporter_;
  Report report_;
  VectorHarness harness_;
  Simulation& simulation_ = harness_.simulation;
  std::vector<NumberRange> traced_cores_;
  std::optional<Lockstep> lockstep_;
  std::vector<Counts> counts_;  // by builtin
  // The unit's address of each variable, in the order in which the launch first used them.
  std::vector<std::pair<const mlu::Variable*, std::uint64_t>> places_;
  std::uint64_t placed_bytes_ = 0;
  std::uint64_t operation_ = 0;
};

}  // namespace presil::rtl
