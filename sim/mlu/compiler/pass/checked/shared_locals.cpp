// Local variables whose addresses go elsewhere. The simulator keeps their bounds and their masks,
// and a margin on each side lets it tell an overrun from an access to the next variable.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/mlu/compiler/pass/checked/checked.h"
#include "sim/mlu/compiler/pass/markers.h"

namespace presil::cc {
namespace {

using llvm::Value;

void declare(llvm::AllocaInst& local, llvm::Instruction& start) {
  llvm::Module& module = *local.getModule();
  const bool is_static = local.isStaticAlloca();
  llvm::IRBuilder<> at(&local);
  Value* const bytes = at.CreateMul(at.CreateZExt(local.getArraySize(), at.getInt64Ty()),
                                    at.getInt64(size_of(module, local.getAllocatedType())));
  const std::int64_t most_bytes =
      is_static ? llvm::cast<llvm::ConstantInt>(bytes)->getSExtValue() : INT32_MAX;
  const std::uint64_t margin = llvm::alignTo(mlu::local_margin_bytes(most_bytes), local.getAlign());
  llvm::AllocaInst* const space =
      at.CreateAlloca(at.getInt8Ty(), at.CreateAdd(bytes, at.getInt64(2 * margin)));
  space->setAlignment(local.getAlign());

  Value* const begin = at.CreateConstInBoundsGEP1_64(at.getInt8Ty(), space, margin);
  if (is_static) at.SetInsertPoint(&start);
  call_simulator(at, "presil_mlu_local", at.getVoidTy(),
                 {begin, bytes, variable_name(module, local)});
  local.replaceAllUsesWith(begin);
  local.eraseFromParent();
}

}  // namespace

void declare_shared_locals(llvm::Instruction& start, llvm::ArrayRef<llvm::AllocaInst*> locals) {
  if (locals.empty()) return;
  for (llvm::AllocaInst* local : locals) declare(*local, start);
  for (llvm::Instruction& instruction : llvm::instructions(*start.getFunction())) {
    llvm::IRBuilder<> at(&instruction);
    const auto* const intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    Value* limit = nullptr;
    if (llvm::isa<llvm::ReturnInst>(instruction)) {
      limit = at.CreateIntrinsic(llvm::Intrinsic::frameaddress, at.getPtrTy(), at.getInt32(0));
    } else if (intrinsic != nullptr &&
               intrinsic->getIntrinsicID() == llvm::Intrinsic::stackrestore) {
      limit = intrinsic->getArgOperand(0);
    }
    if (limit != nullptr) call_simulator(at, "presil_mlu_leave", at.getVoidTy(), limit);
  }
}

}  // namespace presil::cc
