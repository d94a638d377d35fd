// Puts the steps of program.h into clang's pipeline. `presil cc` sets the options.
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/ADCE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

#include <functional>
#include <memory>

#include "sim/mlu/compiler/pass/maybe_unwritten.h"
#include "sim/mlu/compiler/pass/program.h"
#include "sim/mlu/compiler/pass/source/source.h"

namespace presil::cc {
namespace {

llvm::cl::opt<std::string> unit("presil-unit");
llvm::cl::opt<std::string> chip_name("presil-chip");  // none for the host side
llvm::cl::opt<int> arch("presil-arch");
llvm::cl::opt<unsigned> nram_bytes("presil-nram");
llvm::cl::opt<unsigned> wram_bytes("presil-wram");
llvm::cl::opt<unsigned> sram_bytes("presil-sram");
llvm::cl::opt<bool> exports_all("presil-exports-all");
llvm::cl::opt<bool> wide_wram("presil-wide-wram");
llvm::cl::opt<bool> has_stubs("presil-stubs");

Target target() {
  return {unit,
          {chip_name, arch, 0, nram_bytes, wram_bytes, sram_bytes},
          exports_all,
          wide_wram,
          has_stubs};
}

struct Step : llvm::PassInfoMixin<Step> {
  explicit Step(std::function<void(llvm::Module&)> work) : work(std::move(work)) {}
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    work(module);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
  std::function<void(llvm::Module&)> work;
};

// What the steps of one compilation share.
struct State {
  Program program;
  std::optional<Members> members;
};

void mark_device_code(llvm::Module& module, llvm::OptimizationLevel level, State& state) {
  state.program = select_device_code(module, target());
  const Members& members = state.members.emplace(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    fill_locals_with_junk(function, members);
    mark_source(function, members, level == llvm::OptimizationLevel::O3);
    detach_markers_from_locals(function, members);
  }
}

// Runs whenever the optimiser may have learnt more about a function.
struct PruneMarkers : llvm::PassInfoMixin<PruneMarkers> {
  explicit PruneMarkers(std::shared_ptr<const State> state) : state(std::move(state)) {}
  llvm::PreservedAnalyses run(llvm::Function& function,
                              llvm::FunctionAnalysisManager& analyses) const {
    // A variable that becomes a register may show where a pointer in it goes.
    while (detach_markers_from_locals(function, *state->members)) {
      analyses.invalidate(function, llvm::PreservedAnalyses::none());
      analyses.invalidate(function,
                          llvm::SROAPass(llvm::SROAOptions::ModifyCFG).run(function, analyses));
    }
    remove_needless_markers(function, analyses);
    return llvm::PreservedAnalyses::none();
  }
  std::shared_ptr<const State> state;
};

template <typename... Passes>
auto for_each_function(Passes... passes) {
  llvm::FunctionPassManager all;
  (all.addPass(std::move(passes)), ...);
  return llvm::createModuleToFunctionPassAdaptor(std::move(all));
}

void add_device_steps(llvm::PassBuilder& builder) {
  using llvm::OptimizationLevel;
  const auto state = std::make_shared<State>();
  const PruneMarkers prune(state);
  builder.registerPipelineStartEPCallback([=](llvm::ModulePassManager& passes,
                                              OptimizationLevel level) {
    passes.addPass(Step([=](llvm::Module& module) { mark_device_code(module, level, *state); }));
  });
  builder.registerPipelineEarlySimplificationEPCallback(
      [=](llvm::ModulePassManager& passes, OptimizationLevel level) {
        if (level == OptimizationLevel::O0) return;
        passes.addPass(for_each_function(prune));
        passes.addPass(Step(find_written_parameters));
        passes.addPass(for_each_function(prune));
      });
  builder.registerCGSCCOptimizerLateEPCallback(
      [=](llvm::CGSCCPassManager& passes, OptimizationLevel level) {
        if (level == OptimizationLevel::O0) return;
        passes.addPass(llvm::createCGSCCToFunctionPassAdaptor(PruneMarkers(prune)));
      });
  builder.registerPeepholeEPCallback([=](llvm::FunctionPassManager& passes, OptimizationLevel) {
    passes.addPass(PruneMarkers(prune));
  });
  builder.registerOptimizerEarlyEPCallback([=](llvm::ModulePassManager& passes,
                                               OptimizationLevel level) {
    passes.addPass(Step(
        [=](llvm::Module& module) { finish_device_module(module, target(), state->program); }));
    if (level == OptimizationLevel::O0) return;
    // Functions that had no effect now count their work.
    passes.addPass(llvm::RecomputeGlobalsAAPass());
    // The markers have left empty blocks, which would keep loops from being vectorised.
    passes.addPass(for_each_function(llvm::SROAPass(llvm::SROAOptions::ModifyCFG), llvm::ADCEPass(),
                                     llvm::SimplifyCFGPass(), llvm::InstCombinePass()));
  });
}

void add_steps(llvm::PassBuilder& builder) {
  if (!chip_name.empty()) return add_device_steps(builder);
  builder.registerPipelineStartEPCallback([](llvm::ModulePassManager& passes, auto) {
    passes.addPass(Step([](llvm::Module& module) { make_host_stubs(module, target()); }));
    passes.addPass(llvm::GlobalDCEPass());
    passes.addPass(Step(refuse_task_variables));
  });
}

}  // namespace
}  // namespace presil::cc

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "presil-bang", "1", presil::cc::add_steps};
}
