// Tells the work that a chip would do from that which is only there for the markers.
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>

#include "sim/mlu/compiler/pass/markers.h"
#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

// The optimiser spreads a fill's byte over a word with casts and arithmetic.
bool is_junk(const Value* value, int depth = 4) {
  if (value == nullptr) return false;
  if (marker_of(*value) == Marker::junk) return true;
  if (depth == 0 || !llvm::isa<llvm::CastInst, llvm::BinaryOperator>(value)) return false;
  return llvm::all_of(llvm::cast<llvm::User>(value)->operands(), [&](const Value* operand) {
    return llvm::isa<llvm::Constant>(operand) || is_junk(operand, depth - 1);
  });
}

// What the program's effects depend on, through data or through control.
class Needed {
 public:
  Needed(llvm::Function& function, llvm::ArrayRef<Instruction*> endless_branches)
      : post_dominators_(function) {
    for (Instruction* branch : endless_branches) add(branch);
    for (Instruction& instruction : llvm::instructions(function)) {
      const bool leaves = instruction.isTerminator() && instruction.getNumSuccessors() == 0;
      const bool has_effect =
          instruction.mayHaveSideEffects() && !marker_of(instruction) && !stores_junk(instruction);
      if (leaves || has_effect) add(&instruction);
    }
    while (!pending_.empty()) {
      follow_data();
      follow_control();
    }
  }

  [[nodiscard]] bool has(const Instruction* instruction) const {
    return needed_.contains(instruction);
  }

 private:
  void add(Value* value) {
    auto* const instruction = llvm::dyn_cast<Instruction>(value);
    if (instruction == nullptr || is_junk(value)) return;
    if (needed_.insert(instruction).second) pending_.push_back(instruction);
  }

  void add_block(BasicBlock* block) {
    if (blocks_.insert(block).second) new_blocks_.insert(block);
  }

  void follow_data() {
    while (!pending_.empty()) {
      Instruction* const instruction = pending_.pop_back_val();
      add_block(instruction->getParent());
      if (marker_of(*instruction)) {
        add(instruction->getOperand(0));
        continue;
      }
      for (Value* operand : instruction->operands()) add(operand);
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
        for (BasicBlock* from : phi->blocks()) add_block(from);
      }
    }
  }

  void follow_control() {
    llvm::ReverseIDFCalculator frontier(post_dominators_);
    frontier.setDefiningBlocks(new_blocks_);
    llvm::SmallVector<BasicBlock*> deciding;
    frontier.calculate(deciding);
    new_blocks_.clear();
    for (BasicBlock* block : deciding) add(block->getTerminator());
  }

  llvm::PostDominatorTree post_dominators_;
  llvm::DenseSet<const Instruction*> needed_;
  llvm::SmallVector<Instruction*> pending_;
  llvm::SmallPtrSet<BasicBlock*, 16> blocks_;
  llvm::SmallPtrSet<BasicBlock*, 16> new_blocks_;
};

bool is_jump(const Instruction& instruction) {
  return instruction.isTerminator() && instruction.getNumSuccessors() == 1;
}

// With an undefined value in the place of the junk, there would be nothing to choose.
bool chooses_junk(const Instruction& instruction) {
  return llvm::isa<llvm::SelectInst>(instruction) &&
         (is_junk(instruction.getOperand(1)) || is_junk(instruction.getOperand(2)));
}

}  // namespace

bool stores_junk(Instruction& instruction) {
  return llvm::any_of(accesses_of(instruction),
                      [](const PlainAccess& access) { return is_junk(access.data); });
}

std::set<const Instruction*> marker_work(llvm::Function& function,
                                         llvm::ArrayRef<Instruction*> endless_branches) {
  std::set<const Instruction*> work;
  if (markers_in(function).empty()) return work;
  const Needed needed(function, endless_branches);
  for (const BasicBlock& block : function) {
    bool has_marker_work = false;
    bool has_real_work = false;
    for (const Instruction& instruction : block) {
      if (llvm::isa<llvm::PHINode>(instruction)) continue;
      // A jump is work unless its block exists only for the markers.
      const bool is_free =
          is_jump(instruction) && !needed.has(&instruction)
              ? has_marker_work && !has_real_work
              : !needed.has(&instruction) || marker_of(instruction) || chooses_junk(instruction);
      if (is_free) work.insert(&instruction);
      (is_free ? has_marker_work : has_real_work) = true;
    }
  }
  return work;
}

}  // namespace presil::cc
