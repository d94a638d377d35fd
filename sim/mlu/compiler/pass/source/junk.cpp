// `presil cc` has clang clear each local variable that lacks a full initialiser. Here those zeros
// become junk markers, which the optimiser cannot assume away as it would an undefined value.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/mlu/compiler/pass/markers.h"
#include "sim/mlu/compiler/pass/program.h"
#include "sim/mlu/compiler/pass/source/source.h"

namespace presil::cc {
namespace {

using llvm::Value;

bool clears_variable(const llvm::Instruction& instruction) {
  const llvm::MDNode* const notes = instruction.getMetadata(llvm::LLVMContext::MD_annotation);
  return notes != nullptr && llvm::any_of(notes->operands(), [](const llvm::MDOperand& note) {
           return note.equalsStr("auto-init");
         });
}

// Null for an array of variable length.
llvm::Type* type_of(const Value& variable) {
  if (const auto* result = llvm::dyn_cast<llvm::Argument>(&variable)) {
    return result->getParamStructRetType();
  }
  const auto* const local = llvm::dyn_cast<llvm::AllocaInst>(&variable);
  return local != nullptr && !local->isArrayAllocation() ? local->getAllocatedType() : nullptr;
}

// va_start writes one with no store that the checks could see.
bool is_argument_list(const llvm::Type* type) {
  if (type == nullptr || !type->isArrayTy()) return false;
  const auto* const element = llvm::dyn_cast<llvm::StructType>(type->getArrayElementType());
  return element != nullptr && element->getName().starts_with("struct.__va_list_tag");
}

// Clang does not clear the struct that a function returns in registers, unless it has a name.
void clear_result(llvm::Function& function) {
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    auto* const local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local == nullptr || local->getName() != "retval") continue;
    if (!local->getAllocatedType()->isStructTy()) return;
    llvm::IRBuilder<> at(&start_after_allocas(function));
    const std::uint64_t bytes = size_of(*function.getParent(), local->getAllocatedType());
    at.CreateMemSet(local, at.getInt8(0), bytes, {})->addAnnotationMetadata("auto-init");
    return;
  }
}

void replace_by_junk(llvm::Instruction& clearing, const Members& members) {
  const PlainAccess access = accesses_of(clearing).front();
  const Value& variable = *llvm::getUnderlyingObject(access.address);
  llvm::Type* const type = type_of(variable);
  // The simulator fills the variables in NRAM and its like.
  if (llvm::isa<llvm::GlobalVariable>(variable) || is_argument_list(type)) return;

  llvm::IRBuilder<> at(&clearing);
  Value* const name = variable_name(*clearing.getModule(), variable);
  const auto junk = [&](std::uint64_t offset, llvm::Type* of_type) {
    return mark(at, Marker::junk, {name, at.getInt64(offset)}, of_type);
  };
  const auto parts = type != nullptr ? members.of(type) : std::nullopt;
  if (!parts) {
    at.CreateMemSet(access.address, junk(0, at.getInt8Ty()), access.bytes, {});
    return;
  }
  // Each has junk of its own, or the optimiser would know them to be equal. Padding gets none.
  const llvm::Align alignment = variable.getPointerAlignment(clearing.getDataLayout());
  for (const Member& part : *parts) {
    Value* const address =
        at.CreateConstInBoundsGEP1_64(at.getInt8Ty(), access.address, part.offset);
    at.CreateAlignedStore(junk(part.offset, part.type), address,
                          llvm::commonAlignment(alignment, part.offset));
  }
}

}  // namespace

void fill_locals_with_junk(llvm::Function& function, const Members& members) {
  clear_result(function);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!clears_variable(instruction) || accesses_of(instruction).empty()) continue;
    replace_by_junk(instruction, members);
    instruction.eraseFromParent();
  }
}

}  // namespace presil::cc
