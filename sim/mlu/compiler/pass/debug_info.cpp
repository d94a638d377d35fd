// Tells a debugger where the running core's variables are.
//
// A variable of the file, or a built-in one, gets a DWARF expression that follows the same pointers
// as the code does. A function's own variable is found through a pointer in its frame.
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

using namespace llvm::dwarf;
using llvm::GlobalVariable;

llvm::DICompileUnit* full_unit(const llvm::Module& module) {
  for (llvm::DICompileUnit* unit : module.debug_compile_units()) {
    if (unit->getEmissionKind() == llvm::DICompileUnit::FullDebug) return unit;
  }
  return nullptr;
}

// The expression starts with the address of these pointers, the first of which is the core's.
GlobalVariable* anchor(llvm::Module& module, llvm::Constant* second) {
  llvm::Constant* const core = module.getOrInsertGlobal("presil_mlu_core", second->getType());
  GlobalVariable* const pointers =
      private_constant(module, llvm::ConstantStruct::getAnon({core, second}));
  llvm::appendToCompilerUsed(module, pointers);
  return pointers;
}

void locate(GlobalVariable& anchor, llvm::DIGlobalVariable* variable,
            llvm::ArrayRef<std::uint64_t> steps) {
  llvm::LLVMContext& context = anchor.getContext();
  anchor.addDebugInfo(llvm::DIGlobalVariableExpression::get(
      context, variable, llvm::DIExpression::get(context, steps)));
}

}  // namespace

void describe_identity(llvm::Module& module, llvm::StringRef name, std::size_t offset) {
  llvm::DICompileUnit* const unit = full_unit(module);
  if (unit == nullptr) return;
  llvm::DIBuilder builder(module, false, unit);
  llvm::DIGlobalVariableExpression* const described = builder.createGlobalVariableExpression(
      unit, name, "", unit->getFile(), 0, builder.createBasicType("int", 32, DW_ATE_signed), true);
  builder.finalize();
  locate(*anchor(module,
                 llvm::ConstantPointerNull::get(llvm::PointerType::get(module.getContext(), 0))),
         described->getVariable(), {DW_OP_deref, DW_OP_deref, DW_OP_plus_uconst, offset});
}

void describe_global(const GlobalVariable& variable, GlobalVariable& description,
                     std::size_t copy_offset) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*> all;
  variable.getDebugInfo(all);
  for (const llvm::DIGlobalVariableExpression* each : all) {
    // description.copies[core->copy]
    locate(*anchor(*description.getParent(), &description), each->getVariable(),
           {DW_OP_dup, DW_OP_deref, DW_OP_deref, DW_OP_plus_uconst, copy_offset, DW_OP_deref,
            DW_OP_constu, sizeof(void*), DW_OP_mul, DW_OP_swap, DW_OP_plus_uconst, sizeof(void*),
            DW_OP_deref, DW_OP_plus_uconst, offsetof(mlu::Variable, copies), DW_OP_deref,
            DW_OP_plus, DW_OP_deref});
  }
}

void describe_local(llvm::Module& module, const GlobalVariable& variable,
                    llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)> address) {
  if (full_unit(module) == nullptr) return;
  for (llvm::Function& function : module) {
    llvm::Value* slot = nullptr;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (llvm::DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
        if (!record.isDbgDeclare() || record.getAddress() != &variable) continue;
        if (slot == nullptr) {
          llvm::IRBuilder<> at(&*function.getEntryBlock().getFirstInsertionPt());
          slot = at.CreateAlloca(at.getPtrTy());
          own(at.CreateStore(address(at), slot, true));
        }
        record.replaceVariableLocationOp(0U, slot);
        record.setExpression(llvm::DIExpression::get(module.getContext(), {DW_OP_deref}));
      }
    }
  }
}

}  // namespace presil::cc
