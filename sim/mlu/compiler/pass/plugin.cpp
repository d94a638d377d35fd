// Puts the steps of program.h into clang's pipeline. `presil cc` sets the options.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include <functional>
#include <memory>

#include "sim/mlu/compiler/pass/program.h"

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

void add_steps(llvm::PassBuilder& builder) {
  const auto program = std::make_shared<Program>();
  builder.registerPipelineStartEPCallback([=](llvm::ModulePassManager& passes, auto) {
    if (chip_name.empty()) {
      passes.addPass(Step([](llvm::Module& module) { make_host_stubs(module, target()); }));
      passes.addPass(llvm::GlobalDCEPass());
      passes.addPass(Step(refuse_task_variables));
    } else {
      passes.addPass(
          Step([=](llvm::Module& module) { *program = select_device_code(module, target()); }));
    }
  });
  builder.registerOptimizerEarlyEPCallback([=](llvm::ModulePassManager& passes, auto) {
    if (chip_name.empty()) return;
    passes.addPass(
        Step([=](llvm::Module& module) { finish_device_module(module, target(), *program); }));
  });
}

}  // namespace
}  // namespace presil::cc

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "presil-bang", "1", presil::cc::add_steps};
}
