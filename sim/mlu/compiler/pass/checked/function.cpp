// Walks the checked copy of a function, and gives each instruction its checks.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "sim/mlu/compiler/pass/checked/checked.h"
#include "sim/mlu/compiler/pass/checked/memory.h"
#include "sim/mlu/compiler/pass/markers.h"

namespace presil::cc {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

// Variables must not share their space, and after a finding the code may go where the optimiser
// thought that it never could.
void drop_assumptions(llvm::Function& function) {
  llvm::removeUnreachableBlocks(function);
  for (Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (instruction.isLifetimeStartOrEnd()) {
      instruction.eraseFromParent();
    } else if (llvm::isa<llvm::UnreachableInst>(instruction)) {
      llvm::IRBuilder<>(&instruction).CreateIntrinsic(llvm::Intrinsic::trap, {}, {});
    }
  }
}

// Each value comes before its uses, other than those of phis.
std::vector<Instruction*> instructions_in_order(llvm::Function& function) {
  std::vector<Instruction*> instructions;
  for (BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    llvm::append_range(instructions, llvm::make_pointer_range(*block));
  }
  return instructions;
}

// The branches that have a way on which the function can never return, and the index of the other.
std::map<Instruction*, unsigned> ways_round_abort(llvm::Function& function) {
  llvm::df_iterator_default_set<BasicBlock*> returning;
  for (BasicBlock& block : function) {
    if (!llvm::isa<llvm::ReturnInst>(block.getTerminator())) continue;
    // The walk itself fills the set.
    llvm::for_each(llvm::inverse_depth_first_ext(&block, returning), [](BasicBlock*) {});
  }
  std::map<Instruction*, unsigned> ways;
  for (BasicBlock& block : function) {
    auto* const branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (branch == nullptr || !branch->isConditional()) continue;
    const bool first_returns = returning.contains(branch->getSuccessor(0));
    if (first_returns != returning.contains(branch->getSuccessor(1))) {
      ways[branch] = first_returns ? 0 : 1;
    }
  }
  return ways;
}

// Shipped kernels let the memory core run tests such as `if (tile[0] <= 0) abort();`. If junk
// stopped it there, the other cores would wait for it in vain.
void steer_junk(Instruction& branch, unsigned way, const Masks& masks) {
  Value* const condition = branch.getOperand(0);
  if (masks.of(condition).are_none()) return;
  llvm::IRBuilder<> at(&branch);
  branch.setOperand(0, at.CreateSelect(masks.of(condition).mask, at.getInt1(way == 0), condition));
}

}  // namespace

void add_checks(llvm::Function& function) {
  drop_assumptions(function);
  const SourceLines source_lines = join_markers_to_accesses(function);
  const std::map<Instruction*, unsigned> ways = ways_round_abort(function);
  const MaybeUnwritten unwritten(function);
  const std::vector<Instruction*> instructions = instructions_in_order(function);

  llvm::IRBuilder<> at_start(&start_after_allocas(function));
  const CoreFields core(at_start);
  Masks masks(unwritten, function.getDataLayout());
  receive_arguments(at_start, masks, core);
  CheckedMemory memory(at_start, unwritten, masks, core, source_lines);
  Instruction& prologue_end = *at_start.GetInsertPoint()->getPrevNode();

  std::vector<llvm::AllocaInst*> shared_locals;
  for (Instruction* instruction : instructions) {
    const std::optional<Marker> marker = marker_of(*instruction);
    auto* const call = llvm::dyn_cast<llvm::CallBase>(instruction);
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(instruction)) {
      if (unwritten.private_locals().at(local) == nullptr) shared_locals.push_back(local);
    } else if (marker == Marker::access) {
      memory.check_marker(*llvm::cast<llvm::CallInst>(instruction));
    } else if (marker) {
      check_marker(*llvm::cast<llvm::CallInst>(instruction), masks);
    } else if (auto* exit = llvm::dyn_cast<llvm::ReturnInst>(instruction)) {
      pass_result(*exit, masks, core);
    } else if (const auto way = ways.find(instruction); way != ways.end()) {
      steer_junk(*instruction, way->second, masks);
    } else {
      memory.check(*instruction);
      if (call != nullptr) pass_through_call(*call, masks, core);
    }
    if (masks.lacks(instruction)) masks.compute(*instruction);
    if (instruction->isIntDivRem()) guard_division(*instruction);
  }
  masks.finish_phis();
  declare_shared_locals(*prologue_end.getNextNode(), shared_locals);
}

llvm::CallInst* call_simulator(llvm::IRBuilder<>& at, const llvm::Twine& name, llvm::Type* result,
                               llvm::ArrayRef<Value*> arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  llvm::CallInst* const call =
      at.CreateCall(at.GetInsertBlock()->getModule()->getOrInsertFunction(
                        name.str(), llvm::FunctionType::get(result, types, false)),
                    arguments);
  call->setCannotMerge();
  return call;
}

void rarely(llvm::IRBuilder<>& at, Value* condition,
            llvm::function_ref<void(llvm::IRBuilder<>&)> build) {
  if (condition == at.getFalse()) return;
  const llvm::DebugLoc line = at.getCurrentDebugLocation();
  Instruction* const next = &*at.GetInsertPoint();
  at.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
      condition, next, false, llvm::MDBuilder(at.getContext()).createUnlikelyBranchWeights()));
  at.SetCurrentDebugLocation(line);
  build(at);
  at.SetInsertPoint(next);
  at.SetCurrentDebugLocation(line);
}

}  // namespace presil::cc
