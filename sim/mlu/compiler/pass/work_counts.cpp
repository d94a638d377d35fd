// Counts a function's scalar work, and lets long loops give other cores their turn.
//
// The counts live in registers and reach the core only around calls, so a loop whose trip count is
// known stays as fast as it was and can still be vectorised.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "sim/mlu/compiler/pass/accesses.h"
#include "sim/mlu/compiler/pass/maybe_unwritten.h"
#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

using llvm::Instruction;
using mlu::CoreState;

// A step is a simple instruction. Cambricon gives 2 cycles for an addition and 16 for a division;
// the cost of a library function is assumed.
constexpr std::int64_t division_steps = 8;
constexpr std::int64_t library_steps = 32;

class Counter {
 public:
  Counter(llvm::Function& function, const Program& program)
      : function_(function), program_(program) {}

  void run() {
    std::vector<std::vector<Instruction*>> blocks;
    for (llvm::BasicBlock& block : function_) {
      blocks.emplace_back(llvm::pointer_iterator(block.begin()),
                          llvm::pointer_iterator(block.end()));
    }
    const llvm::SetVector<Instruction*> polls = analyse();
    marker_work_ = marker_work(function_, polls.getArrayRef());

    llvm::IRBuilder<> at(&function_.getEntryBlock(), function_.getEntryBlock().begin());
    for (llvm::AllocaInst** slot : {&budget_, &accesses_, &far_loads_}) {
      *slot = at.CreateAlloca(at.getInt64Ty());
    }
    core_.emplace(at);
    dram_begin_ = core_->load(at, at.getInt64Ty(), offsetof(CoreState, dram_begin));
    dram_bytes_ = core_->load(at, at.getInt64Ty(), offsetof(CoreState, dram_bytes));
    fetch(at);

    for (const std::vector<Instruction*>& block : blocks) count(block);
    for (Instruction* branch : polls) poll_before(branch);
    llvm::DominatorTree dominators(function_);
    llvm::PromoteMemToReg({budget_, accesses_, far_loads_}, dominators);
  }

 private:
  // Finds the object behind each address, and returns the branches that need a poll: the back
  // edges of all loops but the innermost ones that are known to end.
  llvm::SetVector<Instruction*> analyse() {
    llvm::DominatorTree dominators(function_);
    llvm::LoopInfo loops(dominators);
    llvm::AssumptionCache assumptions(function_);
    const llvm::TargetLibraryInfoImpl library{
        llvm::Triple(function_.getParent()->getTargetTriple())};
    llvm::TargetLibraryInfo library_info(library);
    llvm::ScalarEvolution evolution(function_, library_info, assumptions, dominators, loops);

    for (llvm::BasicBlock& block : function_) {
      for (Instruction& instruction : block) {
        for (const PlainAccess& access : accesses_of(instruction)) {
          llvm::Value* const address = access.address;
          const auto* const base = llvm::dyn_cast<llvm::SCEVUnknown>(
              evolution.getPointerBase(evolution.getSCEV(address)));
          const bool usable =
              base != nullptr && dominators.dominates(base->getValue(), &instruction);
          objects_[access.operand] = llvm::getUnderlyingObject(usable ? base->getValue() : address);
        }
      }
    }

    llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> edges;
    llvm::FindFunctionBackedges(function_, edges);
    llvm::SetVector<Instruction*> polls;
    for (const auto& [from, to] : edges) {
      const llvm::Loop* const loop = loops.getLoopFor(to);
      const bool ends = loop != nullptr && loop->getHeader() == to && loop->isInnermost() &&
                        evolution.hasLoopInvariantBackedgeTakenCount(loop);
      if (!ends) polls.insert(const_cast<Instruction*>(from->getTerminator()));
    }
    return polls;
  }

  // Whether the callee reads or changes the core's counts.
  static bool counts_too(const llvm::CallBase& call) {
    const llvm::StringRef name = call.getCalledOperand()->getName();
    return calls_device_code(call) || name.starts_with("presil_mlu_") ||
           name == "__printf_alloc_generic";
  }

  [[nodiscard]] std::int64_t steps_of(const Instruction& instruction) const {
    if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      if (intrinsic->isAssumeLikeIntrinsic()) return 0;
      namespace ids = llvm::Intrinsic;
      const ids::ID id = intrinsic->getIntrinsicID();
      if (id == ids::sqrt) return division_steps;
      const bool nonlinear =
          llvm::is_contained<ids::ID>({ids::sin, ids::cos, ids::tan, ids::exp, ids::exp2, ids::log,
                                       ids::log2, ids::log10, ids::pow},
                                      id);
      return nonlinear ? library_steps : 1;
    }
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      return call->isInlineAsm() ? 0 : (counts_too(*call) ? 1 : library_steps);
    }
    if (const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) {
      return address->hasAllConstantIndices() ? 0 : 1;
    }
    if (instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv)
      return division_steps;
    const bool free = llvm::isa<llvm::PHINode, llvm::AllocaInst, llvm::FreezeInst, llvm::TruncInst,
                                llvm::ZExtInst, llvm::SExtInst, llvm::BitCastInst,
                                llvm::PtrToIntInst, llvm::IntToPtrInst>(instruction);
    return free ? 0 : 1;
  }

  void count(const std::vector<Instruction*>& block) {
    std::int64_t steps = 0;
    std::int64_t accesses = 0;
    for (Instruction* instruction : block) {
      const bool is_real = !marker_work_.contains(instruction);
      if (is_real) steps += steps_of(*instruction);
      if (llvm::isa<llvm::PHINode>(instruction)) continue;
      if (!is_real && !instruction->isTerminator()) continue;
      llvm::IRBuilder<> at(instruction);
      for (const PlainAccess& access : accesses_of(*instruction)) {
        accesses += count(at, access, llvm::isa<llvm::MemIntrinsic>(instruction));
      }
      const auto* const call = llvm::dyn_cast<llvm::CallBase>(instruction);
      const bool leaves = call != nullptr && counts_too(*call);
      if (!leaves && !instruction->isTerminator()) continue;
      add(at, budget_, at.getInt64(-std::exchange(steps, 0)));
      add(at, accesses_, at.getInt64(std::exchange(accesses, 0)));
      if (leaves || llvm::isa<llvm::ReturnInst>(instruction)) publish(at);
      if (!leaves) continue;
      at.SetInsertPoint(instruction->getNextNode());
      fetch(at);
    }
  }

  // Returns 1 if the access is off the stack. A memcpy or memset goes a word at a time.
  int count(llvm::IRBuilder<>& at, const PlainAccess& access, bool is_block) {
    const auto units = [&](unsigned bits) {
      llvm::Value* const bytes = at.CreateZExt(access.bytes, at.getInt64Ty());
      return at.CreateLShr(at.CreateAdd(bytes, at.getInt64((1 << bits) - 1)), bits);
    };
    if (is_block) add(at, budget_, at.CreateNeg(units(2)));
    llvm::Value* const object = objects_.at(access.operand);
    const auto* const global = llvm::dyn_cast<llvm::GlobalVariable>(object);
    if (llvm::isa<llvm::AllocaInst>(object) || (global != nullptr && global->isConstant()))
      return 0;
    if (access.is_store() || is_on_chip(global)) return 1;
    llvm::Value* const offset =
        at.CreateSub(at.CreatePtrToInt(object, at.getInt64Ty()), dram_begin_);
    add(at, far_loads_,
        at.CreateSelect(at.CreateICmpULT(offset, dram_bytes_), is_block ? units(6) : at.getInt64(1),
                        at.getInt64(0)));
    return 1;
  }

  [[nodiscard]] bool is_on_chip(const llvm::GlobalVariable* global) const {
    return global != nullptr && llvm::any_of(program_.variables, [&](const VariableInfo& info) {
             return info.symbol == global->getName() &&
                    llvm::is_contained(mlu::on_chip_spaces, info.space);
           });
  }

  void poll_before(Instruction* branch) {
    llvm::IRBuilder<> at(branch);
    llvm::Value* const spent =
        at.CreateICmpSLE(at.CreateLoad(at.getInt64Ty(), budget_), at.getInt64(0));
    at.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
        spent, branch, false, llvm::MDBuilder(at.getContext()).createUnlikelyBranchWeights()));
    publish(at);
    at.CreateCall(function_.getParent()->getOrInsertFunction("presil_mlu_poll", at.getVoidTy()));
    fetch(at);
  }

  static void add(llvm::IRBuilder<>& at, llvm::AllocaInst* slot, llvm::Value* amount) {
    if (amount == at.getInt64(0)) return;
    at.CreateStore(at.CreateAdd(at.CreateLoad(at.getInt64Ty(), slot), amount), slot);
  }

  void publish(llvm::IRBuilder<>& at) const {
    core_->store(at, at.CreateLoad(at.getInt64Ty(), budget_), offsetof(CoreState, budget));
    for (const auto& [slot, offset] : {std::pair{accesses_, offsetof(CoreState, accesses)},
                                       {far_loads_, offsetof(CoreState, far_loads)}}) {
      llvm::Value* const more = at.CreateLoad(at.getInt64Ty(), slot);
      core_->store(at, at.CreateAdd(core_->load(at, at.getInt64Ty(), offset), more), offset);
    }
  }

  void fetch(llvm::IRBuilder<>& at) const {
    at.CreateStore(core_->load(at, at.getInt64Ty(), offsetof(CoreState, budget)), budget_);
    at.CreateStore(at.getInt64(0), accesses_);
    at.CreateStore(at.getInt64(0), far_loads_);
  }

  llvm::Function& function_;
  const Program& program_;
  std::map<const llvm::Use*, llvm::Value*> objects_;
  std::set<const Instruction*> marker_work_;
  std::optional<CoreFields> core_;
  llvm::Value* dram_begin_ = nullptr;
  llvm::Value* dram_bytes_ = nullptr;
  llvm::AllocaInst* budget_ = nullptr;
  llvm::AllocaInst* accesses_ = nullptr;   // since the last publish
  llvm::AllocaInst* far_loads_ = nullptr;  // the same
};

}  // namespace

void count_work(llvm::Function& function, const Program& program) {
  Counter(function, program).run();
}

}  // namespace presil::cc
