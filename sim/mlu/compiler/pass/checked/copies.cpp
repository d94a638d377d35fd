// Copies each function for checked launches, and joins the copies to each other.
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "sim/mlu/compiler/pass/checked/checked.h"
#include "sim/mlu/compiler/pass/markers.h"

namespace presil::cc {
namespace {

using llvm::Function;
using Copies = std::map<const Function*, Function*>;

void copy_body(Function& function, Function& copy) {
  llvm::ValueToValueMapTy mapping;
  for (llvm::Argument& parameter : function.args()) {
    llvm::Argument* const own_parameter = copy.getArg(parameter.getArgNo());
    own_parameter->setName(parameter.getName());
    mapping[&parameter] = own_parameter;
  }
  llvm::SmallVector<llvm::ReturnInst*> returns;
  llvm::CloneFunctionInto(&copy, &function, mapping, llvm::CloneFunctionChangeType::GlobalChanges,
                          returns);
}

// A struct that is passed by value loses its masks in the copy that the call makes. So checked code
// passes its address, and the callee copies it.
void copy_own_parameters(Function& function) {
  for (llvm::Argument& parameter : function.args()) {
    llvm::Type* const type = parameter.getParamByValType();
    if (type == nullptr) continue;
    const llvm::Align alignment = parameter.getParamAlign().valueOrOne();
    parameter.removeAttr(llvm::Attribute::ByVal);
    parameter.removeAttr(llvm::Attribute::Alignment);
    if (function.isDeclaration()) continue;

    llvm::IRBuilder<> at(&function.getEntryBlock().front());
    llvm::AllocaInst* const local = at.CreateAlloca(type, nullptr, parameter.getName() + ".addr");
    local->setAlignment(std::max(local->getAlign(), alignment));
    parameter.replaceAllUsesWith(local);
    llvm::CallInst* const copy =
        at.CreateMemCpy(local, {}, &parameter, {}, size_of(*function.getParent(), type));
    if (function.hasFnAttribute(kernel_attribute)) own(copy);
  }
}

void redirect_call(llvm::CallBase& call, Function& copy) {
  call.setCalledFunction(&copy);
  for (const llvm::Argument& parameter : copy.args()) {
    if (!call.isByValArgument(parameter.getArgNo())) continue;
    call.removeParamAttr(parameter.getArgNo(), llvm::Attribute::ByVal);
    call.removeParamAttr(parameter.getArgNo(), llvm::Attribute::Alignment);
  }
}

void call_copies(Function& copy, const Copies& copies) {
  for (llvm::Instruction& instruction : llvm::instructions(copy)) {
    auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    const auto callee = call != nullptr ? copies.find(call->getCalledFunction()) : copies.end();
    if (callee != copies.end()) redirect_call(*call, *callee->second);
  }
}

// A pointer to a function is always to the unchecked one, which hands over if the core is checked.
void hand_over_when_checked(Function& function, Function& copy) {
  llvm::IRBuilder<> at(&start_after_allocas(function));
  llvm::Value* const is_checked = at.CreateIsNotNull(
      CoreFields(at).load(at, at.getInt64Ty(), offsetof(mlu::CoreState, runs_checked_code)));
  llvm::Instruction* const end =
      llvm::SplitBlockAndInsertIfThen(is_checked, at.GetInsertPoint(), true);
  at.SetInsertPoint(end);
  if (llvm::DISubprogram* scope = function.getSubprogram()) {
    at.SetCurrentDebugLocation(llvm::DILocation::get(at.getContext(), scope->getLine(), 0, scope));
  }
  llvm::CallInst* const call = at.CreateCall(
      &copy, llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(function.args())));
  call->setCallingConv(copy.getCallingConv());
  call->setAttributes(copy.getAttributes().removeFnAttributes(at.getContext()));
  // This leaves no frame of its own in a finding's stack, and passes variadic arguments on.
  if (!function.getAttributes().hasAttrSomewhere(llvm::Attribute::ByVal)) {
    call->setTailCallKind(llvm::CallInst::TCK_MustTail);
  }
  at.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  end->eraseFromParent();
}

bool may_be_called_through_pointer(const Function& function) {
  const bool cannot_hand_over =
      function.isVarArg() && function.getAttributes().hasAttrSomewhere(llvm::Attribute::ByVal);
  return !cannot_hand_over && (function.hasAddressTaken() || !function.hasLocalLinkage());
}

void leave_unchecked(Function& function) {
  // Filling a large array would cost time for nothing.
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (llvm::isa<llvm::MemSetInst>(instruction) && stores_junk(instruction)) {
      instruction.eraseFromParent();
    }
  }
  remove_markers(function);
}

}  // namespace

Copies make_checked_copies(const std::vector<Function*>& functions) {
  Copies copies;
  for (Function* function : functions) {
    Function* const copy =
        Function::Create(function->getFunctionType(), function->getLinkage(),
                         function->getName() + ".checked", function->getParent());
    copy->copyAttributesFrom(function);
    if (!function->isDeclaration()) copy_body(*function, *copy);
    copy_own_parameters(*copy);
    copies[function] = copy;
  }
  for (Function* function : functions) {
    if (function->isDeclaration()) continue;
    Function& copy = *copies[function];
    call_copies(copy, copies);
    add_checks(copy);
    remove_markers(copy);
    leave_unchecked(*function);
    if (may_be_called_through_pointer(*function)) hand_over_when_checked(*function, copy);
  }
  return copies;
}

}  // namespace presil::cc
