// Marks what a function does as it was written: its accesses, decisions, shifts and divisions.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "sim/mlu/compiler/pass/markers.h"
#include "sim/mlu/compiler/pass/program.h"
#include "sim/mlu/compiler/pass/source/source.h"

namespace presil::cc {
namespace {

using llvm::Instruction;
using llvm::IRBuilder;
using llvm::Value;

// va_arg reads the caller's frame, where there is no variable.
bool is_variadic_argument(const Value& address) {
  return llvm::any_of(objects_at(address), [](const Value* object) {
    return object->getName().starts_with("overflow_arg_area") ||
           object->getName().starts_with("reg_save_area");
  });
}

void mark_accesses(Instruction& instruction) {
  IRBuilder<> at(&instruction);
  for (const PlainAccess& access : accesses_of(instruction)) {
    if (!access.is_store() && is_variadic_argument(*access.address)) continue;
    // Most are of a whole local variable. A copy may still have to mark padding.
    const bool is_plainly_right = llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) &&
                                  llvm::isa<llvm::AllocaInst>(access.address) &&
                                  is_surely_inside(access, instruction.getDataLayout());
    if (!is_plainly_right) mark_access(at, access);
  }
  if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    mark_decision(at, block->getLength(), mlu::Decision::address);
  }
}

bool is_only_loaded_from(const Value& address) {
  return llvm::all_of(address.users(), [](const llvm::User* user) {
    return llvm::isa<llvm::LoadInst>(user) ||
           (llvm::isa<llvm::GetElementPtrInst>(user) && is_only_loaded_from(*user));
  });
}

// A struct's padding counts as written once one of its members may be.
void mark_padding(llvm::GetElementPtrInst& member, const Members& members) {
  auto* const type = llvm::dyn_cast<llvm::StructType>(member.getSourceElementType());
  if (type == nullptr || member.getNumIndices() != 2 || is_only_loaded_from(member)) return;
  if (llvm::Constant* padding = members.padding_of(type)) {
    IRBuilder<> at(&member);
    mark(at, Marker::padding, {member.getPointerOperand(), padding});
  }
}

// Clang sets a bit field by rewriting its whole word, whose other bits may be padding.
void excuse_bit_field(Instruction& instruction) {
  using namespace llvm::PatternMatch;
  Instruction* cleared = nullptr;
  if (!instruction.getName().starts_with("bf.set") ||
      !match(&instruction, m_Or(m_Instruction(cleared), m_Value()))) {
    return;
  }
  IRBuilder<> at(cleared);
  cleared->setOperand(0, mark(at, Marker::written, cleared->getOperand(0), cleared->getType()));
}

Value* condition_of(Instruction& instruction) {
  if (const auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction)) {
    return branch->isConditional() ? branch->getCondition() : nullptr;
  }
  if (!llvm::isa<llvm::SwitchInst, llvm::SelectInst>(instruction)) return nullptr;
  Value* const condition = instruction.getOperand(0);
  return condition->getType()->isVectorTy() ? nullptr : condition;
}

void mark_decisions(Instruction& instruction, bool unswitches) {
  IRBuilder<> at(&instruction);
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call != nullptr && call->isIndirectCall()) {
    mark_decision(at, call->getCalledOperand(), mlu::Decision::address);
  }
  auto* const condition = llvm::dyn_cast_or_null<Instruction>(condition_of(instruction));
  if (condition == nullptr) return;
  // The branch has the line where its statement begins, and a condition may take several.
  const llvm::DebugLoc& line = condition->getDebugLoc();
  if (line && line.getLine() != 0) at.SetCurrentDebugLocation(line);
  Value* const kept =
      unswitches ? mark(at, Marker::condition, condition, condition->getType()) : condition;
  mark_decision(at, kept, mlu::Decision::branch);
}

void mark_arithmetic(Instruction& instruction) {
  if (!instruction.getType()->isIntegerTy()) return;
  if (!instruction.isShift() && !instruction.isIntDivRem()) return;
  IRBuilder<> at(&instruction);
  Value* const right = instruction.getOperand(1);
  const auto* const known = llvm::dyn_cast<llvm::ConstantInt>(right);
  if (instruction.isShift()) {
    if (known != nullptr && known->getValue().ult(known->getBitWidth())) return;
    mark(at, Marker::shift, right);
    instruction.setOperand(1, mark(at, Marker::distance, right, right->getType()));
    return;
  }
  if (known != nullptr && !known->isZero() && !known->isMinusOne()) return;
  mark(at, Marker::divide,
       {instruction.getOperand(0), right, at.getInt1(is_signed_division(instruction))});
  instruction.setOperand(1, mark(at, Marker::divisor, right, right->getType()));
}

// Clang has already made poison of such arithmetic on constants as `1 << 40`.
void mark_folded_arithmetic(Instruction& instruction) {
  for (llvm::Use& operand : instruction.operands()) {
    llvm::Type* const type = operand->getType();
    if (!llvm::isa<llvm::PoisonValue>(operand) || type->isVectorTy() || type->isAggregateType()) {
      continue;
    }
    const auto* const phi = llvm::dyn_cast<llvm::PHINode>(&instruction);
    IRBuilder<> at(phi != nullptr ? phi->getIncomingBlock(operand)->getTerminator() : &instruction);
    mark(at, Marker::folded, {});
    operand.set(llvm::Constant::getNullValue(type));
  }
}

// `presil cc` has clang put a trap where a function would run off its end.
void replace_trap_at_end(Instruction& trap) {
  llvm::Function& function = *trap.getFunction();
  IRBuilder<> at(&trap);
  at.CreateCall(
        function.getParent()->getOrInsertFunction("presil_mlu_missing_return", at.getVoidTy()))
      ->setCannotMerge();
  llvm::Type* const result = function.getReturnType();
  at.CreateRet(result->isVoidTy() ? nullptr : llvm::Constant::getNullValue(result));
  trap.getNextNode()->eraseFromParent();
  trap.eraseFromParent();
}

// A builtin such as min stands for one instruction, so the branches in its body decide nothing.
void join_arguments_to_result(llvm::Function& builtin) {
  if (builtin.size() == 1 || builtin.getReturnType()->isVoidTy()) return;
  for (llvm::BasicBlock& block : builtin) {
    auto* const exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator());
    if (exit == nullptr) continue;
    llvm::SmallVector<Value*> operands{exit->getReturnValue()};
    llvm::append_range(operands, llvm::make_pointer_range(builtin.args()));
    IRBuilder<> at(exit);
    exit->setOperand(0, mark(at, Marker::joined, operands, builtin.getReturnType()));
  }
}

}  // namespace

void mark_source(llvm::Function& function, const Members& members, bool unswitches) {
  const bool is_builtin = function.hasFnAttribute(builtin_attribute);
  std::vector<Instruction*> traps;
  for (Instruction* instruction :
       llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function)))) {
    const auto* const intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(instruction);
    if (intrinsic != nullptr && intrinsic->getIntrinsicID() == llvm::Intrinsic::ubsantrap) {
      traps.push_back(instruction);
    }
    mark_folded_arithmetic(*instruction);
    mark_accesses(*instruction);
    mark_arithmetic(*instruction);
    excuse_bit_field(*instruction);
    if (!is_builtin) mark_decisions(*instruction, unswitches);
    if (auto* member = llvm::dyn_cast<llvm::GetElementPtrInst>(instruction)) {
      mark_padding(*member, members);
    }
  }
  for (Instruction* trap : traps) replace_trap_at_end(*trap);
  if (is_builtin) join_arguments_to_result(function);
}

}  // namespace presil::cc
