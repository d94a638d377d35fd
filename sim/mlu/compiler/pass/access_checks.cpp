// Puts a bounds check before each plain load and store of a function.
//
// An access to a local array or a constant is compared with its size. Any other looks up the
// simulator's table of limits, which in a checked launch lets only the stack pass. One that fails
// calls the simulator, which gives the address to use.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

using llvm::Value;
using mlu::PlainUse;

std::optional<std::uint64_t> fixed_size(const Value& object, const llvm::DataLayout& layout) {
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&object)) {
    return local->getAllocationSize(layout);
  }
  const auto* const global = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  if (global == nullptr || !global->hasInitializer()) return std::nullopt;
  return layout.getTypeAllocSize(global->getValueType());
}

bool surely_inside(const PlainAccess& access, const Value& object, std::uint64_t size,
                   const llvm::DataLayout& layout) {
  const auto* const bytes = llvm::dyn_cast<llvm::ConstantInt>(access.bytes);
  const std::optional<std::int64_t> offset =
      access.address->get()->getPointerOffsetFrom(&object, layout);
  return bytes != nullptr && offset && *offset >= 0 && *offset + bytes->getZExtValue() <= size;
}

// An access that the optimiser has moved or merged has no line; what it is made from may have one.
llvm::DebugLoc line_of(const llvm::Instruction& instruction, int depth = 3) {
  const llvm::DebugLoc& own = instruction.getDebugLoc();
  if ((own && own.getLine() != 0) || depth == 0) return own;
  for (const Value* operand : llvm::reverse(instruction.operands())) {
    const auto* const source = llvm::dyn_cast<llvm::Instruction>(operand);
    llvm::DebugLoc found = source != nullptr ? line_of(*source, depth - 1) : llvm::DebugLoc();
    if (found && found.getLine() != 0) return found;
  }
  return own;
}

// Clang moves small structs as integers, and sets a bit field by rewriting its whole word.
PlainUse use_of(const llvm::LoadInst& load) {
  using namespace llvm::PatternMatch;
  if (load.isAtomic()) return PlainUse::atomic_load;
  if (!load.getType()->isIntegerTy()) return PlainUse::load;
  const Value* value = load.hasOneUser() ? load.user_back() : nullptr;
  if (value != nullptr && match(value, m_And(m_Specific(&load), m_ConstantInt()))) {
    while (value->hasOneUser() && match(value->user_back(), m_BitwiseLogic(m_Value(), m_Value()))) {
      value = value->user_back();
    }
    const auto* const store =
        value->hasOneUser() ? llvm::dyn_cast<llvm::StoreInst>(value->user_back()) : nullptr;
    if (store != nullptr && store->getPointerOperand()->getPointerOffsetFrom(
                                load.getPointerOperand(), load.getDataLayout()) == 0) {
      return PlainUse::copy_from;
    }
  }
  const bool only_moved = llvm::all_of(load.users(), llvm::IsaPred<llvm::StoreInst>);
  return only_moved || load.getType()->isIntegerTy(64) ? PlainUse::load_parts : PlainUse::load;
}

struct Purpose {
  PlainUse use;
  Value* data = nullptr;
};

Purpose purpose_of(const PlainAccess& access) {
  auto* const instruction = llvm::cast<llvm::Instruction>(access.address->getUser());
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction)) return {use_of(*load)};
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction)) {
    if (store->isAtomic()) return {PlainUse::atomic_store};
    const llvm::Type* const type = store->getValueOperand()->getType();
    const bool fits =
        type->isPointerTy() || (!type->isPtrOrPtrVectorTy() && type->isSingleValueType() &&
                                type->getPrimitiveSizeInBits() <= 64);
    return fits ? Purpose{PlainUse::store, store->getValueOperand()}
                : Purpose{PlainUse::other_store};
  }
  if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(instruction)) {
    return {PlainUse::fill, fill->getValue()};
  }
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(instruction)) {
    if (access.is_store) return {PlainUse::copy_to, copy->getRawSource()};
    const bool to_stack = llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(copy->getDest()));
    return {to_stack ? PlainUse::load_parts : PlainUse::copy_from};
  }
  if (instruction->isAtomic()) return {PlainUse::update};
  return {access.is_store ? PlainUse::other_store : PlainUse::load_parts};
}

// The simulator's function for an access that is not to a known array, and its other arguments.
std::string entry_for(const PlainAccess& access, llvm::IRBuilder<>& at,
                      llvm::SmallVector<Value*>& arguments) {
  const auto [use, value] = purpose_of(access);
  arguments.push_back(at.CreateIntrinsic(llvm::Intrinsic::returnaddress, {}, at.getInt32(0)));
  Value* data = at.getInt64(0);
  if (value != nullptr && value->getType()->isPointerTy()) {
    data = at.CreatePtrToInt(value, at.getInt64Ty());
  } else if (value != nullptr) {
    data = at.CreateZExt(
        at.CreateBitCast(value, at.getIntNTy(value->getType()->getPrimitiveSizeInBits())),
        at.getInt64Ty());
  }
  Value* const use_number = at.getInt64(static_cast<std::uint64_t>(use));
  const auto* const fixed = llvm::dyn_cast<llvm::ConstantInt>(access.bytes);
  const std::uint64_t bytes = fixed != nullptr ? fixed->getZExtValue() : 0;
  if (llvm::isPowerOf2_64(bytes) && bytes <= 8 &&
      (use < PlainUse::atomic_load || use == PlainUse::store)) {
    arguments.push_back(access.is_store ? data : use_number);
    return (access.is_store ? "presil_mlu_store" : "presil_mlu_load") + std::to_string(bytes);
  }
  arguments.append({at.CreateZExt(access.bytes, at.getInt64Ty()), use_number, data});
  return "presil_mlu_access";
}

void check(const PlainAccess& access, const CoreFields& core) {
  auto* const instruction = llvm::cast<llvm::Instruction>(access.address->getUser());
  llvm::Module& module = *instruction->getModule();
  Value* const address = access.address->get();
  Value* const object = llvm::getUnderlyingObject(address);
  const std::optional<std::uint64_t> size = fixed_size(*object, module.getDataLayout());
  if (size && surely_inside(access, *object, *size, module.getDataLayout())) return;

  llvm::IRBuilder<> at(instruction);
  llvm::Type* const word = at.getInt64Ty();
  Value* const bytes = at.CreateZExt(access.bytes, word);
  Value* const number = at.CreatePtrToInt(address, word);
  Value* offset = nullptr;
  Value* limit = nullptr;
  if (size) {
    offset = at.CreateSub(number, at.CreatePtrToInt(object, word));
    limit = at.getInt64(*size);
  } else {
    Value* const limits = core.load(at, at.getPtrTy(),
                                    access.is_store ? offsetof(mlu::CoreState, store_limits)
                                                    : offsetof(mlu::CoreState, load_limits));
    Value* const granule =
        at.CreateAnd(at.CreateLShr(number, mlu::granule_bits), mlu::granule_count - 1);
    offset = at.CreateAnd(number, (1U << mlu::granule_bits) - 1);
    limit = at.CreateZExt(
        at.CreateLoad(at.getInt32Ty(), at.CreateGEP(at.getInt32Ty(), limits, granule)), word);
  }
  Value* const end = at.CreateBinaryIntrinsic(llvm::Intrinsic::uadd_sat, offset, bytes);

  llvm::BasicBlock* const before = instruction->getParent();
  at.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
      at.CreateICmpUGT(end, limit), instruction, false,
      size ? llvm::MDBuilder(at.getContext()).createUnlikelyBranchWeights() : nullptr));
  llvm::SmallVector<Value*> arguments{address};
  if (size) arguments.append({bytes, at.getInt64(access.is_store ? 1 : 0), object, limit});
  const std::string entry = size ? "presil_mlu_overrun" : entry_for(access, at, arguments);
  llvm::SmallVector<llvm::Type*> types;
  for (const Value* argument : arguments) types.push_back(argument->getType());
  llvm::CallInst* const instead = at.CreateCall(
      module.getOrInsertFunction(entry, llvm::FunctionType::get(at.getPtrTy(), types, false)),
      arguments);
  instead->setDebugLoc(line_of(*instruction));
  instead->setCannotMerge();

  at.SetInsertPoint(instruction->getParent(), instruction->getParent()->begin());
  llvm::PHINode* const chosen = at.CreatePHI(at.getPtrTy(), 2);
  chosen->addIncoming(address, before);
  chosen->addIncoming(instead, instead->getParent());
  access.address->set(chosen);
}

}  // namespace

void check_accesses(llvm::Function& function) {
  std::vector<PlainAccess> accesses;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    llvm::append_range(accesses, accesses_of(instruction));
  }
  // Splitting the entry block must not leave an alloca outside it.
  llvm::BasicBlock& entry = function.getEntryBlock();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(entry)) {
    const auto* const local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && local->isStaticAlloca() && local != &entry.front()) {
      instruction.moveBefore(&entry.front());
    }
  }
  llvm::IRBuilder<> at(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  const CoreFields core(at);
  for (const PlainAccess& access : accesses) check(access, core);
}

}  // namespace presil::cc
