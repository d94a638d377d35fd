#include "sim/mlu/compiler/pass/accesses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <map>

namespace presil::cc {
namespace {

using llvm::Value;
using mlu::PlainUse;

// The library functions that follow a pointer: the bytes that each surely touches, and whether it
// stores them.
const std::map<llvm::StringRef, std::pair<unsigned, bool>> pointer_takers{
    {"sincosf", {4, true}}, {"sincos", {8, true}},          {"modff", {4, true}},
    {"modf", {8, true}},    {"frexpf", {4, true}},          {"frexp", {4, true}},
    {"remquof", {4, true}}, {"remquo", {4, true}},          {"strlen", {1, false}},
    {"strcmp", {1, false}}, {"strncmp", {1, false}},        {"memcmp", {1, false}},
    {"bcmp", {1, false}},   {"presil_mlu_time", {16, true}}};

PlainAccess access_at(llvm::Use& operand, Value* bytes, PlainUse use, Value* data = nullptr) {
  return {operand.get(), bytes, use, data, &operand};
}

Value* word(const Value& beside, std::uint64_t number) {
  return llvm::ConstantInt::get(llvm::Type::getInt64Ty(beside.getContext()), number);
}

llvm::SmallVector<PlainAccess, 2> library_accesses(llvm::CallInst& call) {
  const llvm::Function* const callee = call.getCalledFunction();
  if (callee == nullptr || !callee->isDeclaration()) return {};
  const auto known = pointer_takers.find(callee->getName());
  if (known == pointer_takers.end()) return {};
  const auto [least_bytes, stores] = known->second;
  const bool compares = known->first == "memcmp" || known->first == "bcmp";
  Value* const bytes = compares ? call.getArgOperand(2) : word(call, least_bytes);

  llvm::SmallVector<PlainAccess, 2> accesses;
  for (llvm::Use& argument : call.args()) {
    if (!argument->getType()->isPointerTy() || llvm::isa<llvm::ConstantPointerNull>(argument)) {
      continue;
    }
    accesses.push_back(
        access_at(argument, bytes, stores ? PlainUse::store : PlainUse::library_load));
  }
  return accesses;
}

bool is_inside_at(const Value& address, std::int64_t offset, std::uint64_t bytes,
                  const llvm::DataLayout& layout, int choices_left) {
  llvm::APInt more(64, 0);
  const Value& base = *address.stripAndAccumulateConstantOffsets(layout, more, true);
  offset += more.getSExtValue();
  if (const std::optional<std::uint64_t> size = fixed_size(base, layout)) {
    return offset >= 0 && bytes <= *size && static_cast<std::uint64_t>(offset) <= *size - bytes;
  }
  if (choices_left == 0 || !llvm::isa<llvm::PHINode, llvm::SelectInst>(base)) return false;
  return llvm::all_of(llvm::cast<llvm::User>(base).operands(), [&](const Value* choice) {
    return !choice->getType()->isPointerTy() ||
           is_inside_at(*choice, offset, bytes, layout, choices_left - 1);
  });
}

// Whether this use of an address keeps it within the function, as no more than a place to access.
bool only_accesses(const llvm::Use& use) {
  const auto* const user = llvm::cast<llvm::Instruction>(use.getUser());
  if (llvm::isa<llvm::StoreInst>(user)) {
    return use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex();
  }
  return llvm::isa<llvm::LoadInst, llvm::MemIntrinsic, llvm::ICmpInst>(user) ||
         user->isLifetimeStartOrEnd();
}

}  // namespace

llvm::SmallVector<PlainAccess, 2> accesses_of(llvm::Instruction& instruction) {
  if (instruction.hasMetadata(llvm::LLVMContext::MD_nosanitize)) return {};
  const auto size_of = [&](const Value* value) {
    return word(instruction, instruction.getDataLayout().getTypeStoreSize(value->getType()));
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    return {access_at(load->getOperandUse(0), size_of(load),
                      load->isAtomic() ? PlainUse::atomic_load : PlainUse::load)};
  }
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    Value* const value = store->getValueOperand();
    return {access_at(store->getOperandUse(1), size_of(value),
                      store->isAtomic() ? PlainUse::atomic_store : PlainUse::store, value)};
  }
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    return {access_at(instruction.getOperandUse(0), size_of(instruction.getOperand(1)),
                      PlainUse::update)};
  }
  if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction)) {
    return {access_at(copy->getRawSourceUse(), copy->getLength(), PlainUse::copy_from),
            access_at(copy->getRawDestUse(), copy->getLength(), PlainUse::copy_to,
                      copy->getRawSource())};
  }
  if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&instruction)) {
    return {access_at(fill->getRawDestUse(), fill->getLength(), PlainUse::fill, fill->getValue())};
  }
  if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return library_accesses(*call);
  return {};
}

bool fits_word(const llvm::Type& type) {
  if (type.isPtrOrPtrVectorTy()) return type.isPointerTy();
  return type.isSingleValueType() && type.getPrimitiveSizeInBits() <= 64;
}

bool is_local(const Value& object) {
  const auto* const parameter = llvm::dyn_cast<llvm::Argument>(&object);
  return llvm::isa<llvm::AllocaInst>(object) || (parameter != nullptr && parameter->hasByValAttr());
}

bool is_constant(const Value& object) {
  const auto* const global = llvm::dyn_cast<llvm::GlobalVariable>(&object);
  if (global == nullptr) return false;
  if (global->hasInitializer()) return global->isConstant();
  const llvm::StringRef name = global->getName();
  return name.starts_with("presil.") && !name.starts_with("presil.variable.");
}

std::optional<std::uint64_t> fixed_size(const Value& object, const llvm::DataLayout& layout) {
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&object)) {
    return local->getAllocationSize(layout);
  }
  if (is_local(object)) {
    return layout.getTypeAllocSize(llvm::cast<llvm::Argument>(object).getParamByValType());
  }
  if (!is_constant(object)) return std::nullopt;
  return layout.getTypeAllocSize(llvm::cast<llvm::GlobalVariable>(object).getValueType());
}

llvm::SmallVector<const Value*> objects_at(const Value& address) {
  constexpr unsigned no_limit = 0;
  llvm::SmallVector<const Value*> objects;
  llvm::getUnderlyingObjects(&address, objects, nullptr, no_limit);
  return objects;
}

bool is_surely_inside(const PlainAccess& access, const llvm::DataLayout& layout) {
  constexpr int deepest_choice = 3;
  const auto* const bytes = llvm::dyn_cast<llvm::ConstantInt>(access.bytes);
  return bytes != nullptr &&
         is_inside_at(*access.address, 0, bytes->getZExtValue(), layout, deepest_choice);
}

PrivateLocals::PrivateLocals(llvm::Function& function) {
  for (llvm::Argument& parameter : function.args()) {
    if (is_local(parameter)) add_if_private(parameter);
  }
  for (llvm::Instruction& instruction : function.getEntryBlock()) {
    const auto* const local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && local->isStaticAlloca()) add_if_private(instruction);
  }
}

void PrivateLocals::add_if_private(Value& local) {
  llvm::SetVector<const Value*> addresses;
  addresses.insert(&local);
  // The list grows as it is walked.
  for (std::size_t next = 0; next < addresses.size(); ++next) {
    for (const llvm::Use& use : addresses[next]->uses()) {
      const llvm::User* const user = use.getUser();
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) {
        addresses.insert(user);
      } else if (!only_accesses(use)) {
        return;
      }
    }
  }
  const auto is_foreign = [&](const Value* operand) {
    return operand->getType()->isPointerTy() && !addresses.contains(operand);
  };
  for (const Value* address : llvm::drop_begin(addresses)) {
    if (llvm::any_of(llvm::cast<llvm::User>(address)->operands(), is_foreign)) return;
  }
  for (const Value* address : addresses) owners_[address] = &local;
}

}  // namespace presil::cc
