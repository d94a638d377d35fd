// Passes masks to and from device functions, and tells the simulator of unwritten arguments.
//
// CoreState::passed has the result first, then each parameter. Each has its origin, then its mask.
// What does not fit there counts as written.
#include "models/mlu/isa/builtin.h"
#include "sim/mlu/compiler/pass/checked/checked.h"

namespace presil::cc {
namespace {

using llvm::IRBuilder;
using llvm::Value;
using mlu::CoreState;

constexpr std::size_t origin_bytes = sizeof(mlu::UnwrittenOrigin);
constexpr std::size_t result_offset = offsetof(CoreState, passed);
constexpr std::size_t result_bytes = 256;

std::size_t slot_bytes(llvm::Type* type, const IRBuilder<>& at) {
  return origin_bytes + llvm::alignTo(size_of(*at.GetInsertBlock()->getModule(), type), 8);
}

// Where the first parameters are, as many as fit.
std::vector<std::size_t> parameter_offsets(const llvm::FunctionType& type, const IRBuilder<>& at) {
  std::vector<std::size_t> offsets;
  std::size_t used = result_bytes;
  for (llvm::Type* parameter : type.params()) {
    if (used + slot_bytes(parameter, at) > sizeof(CoreState::passed)) break;
    offsets.push_back(result_offset + used);
    used += slot_bytes(parameter, at);
  }
  return offsets;
}

bool passes_result(llvm::Type* type, const llvm::Function* callee, const IRBuilder<>& at) {
  return !type->isVoidTy() && slot_bytes(type, at) <= result_bytes &&
         (callee == nullptr || !returns_written(*callee));
}

void put(IRBuilder<>& at, UnwrittenBits bits, std::size_t offset, const CoreFields& core) {
  if (!bits.are_none()) core.store(at, bits.origin, offset);
  core.store(at, bits.mask, offset + origin_bytes);
}

void take(IRBuilder<>& at, const Value& value, std::size_t offset, Masks& masks,
          const CoreFields& core) {
  masks.set(&value, {core.load(at, masks.type_for(value.getType()), offset + origin_bytes),
                     core.load(at, at.getInt64Ty(), offset)});
}

void pass_to_device_function(llvm::CallBase& call, Masks& masks, const CoreFields& core) {
  IRBuilder<> at(&call);
  const llvm::Function* const callee = call.getCalledFunction();
  for (const auto [index, offset] :
       llvm::enumerate(parameter_offsets(*call.getFunctionType(), at))) {
    if (callee != nullptr && is_always_written(*callee->getArg(index))) continue;
    put(at, masks.of(call.getArgOperand(index)), offset, core);
  }
  if (!masks.lacks(&call)) return;
  const UnwrittenBits none = masks.of(&call);
  if (!passes_result(call.getType(), callee, at)) return masks.set(&call, none);
  // A pointer may lead to the C library, which passes nothing.
  if (callee == nullptr) put(at, none, result_offset, core);
  at.SetInsertPoint(call.getNextNode());
  take(at, call, result_offset, masks, core);
}

// A scalar operand flows into the builtin's result. Its other arguments are addresses and counts.
void pass_to_builtin(llvm::CallBase& call, const mlu::Builtin& builtin, Masks& masks,
                     const CoreFields& core) {
  llvm::SmallVector<Value*> operands;
  llvm::SmallVector<Value*> others;
  const std::vector<mlu::Parameter> parameters = mlu::parameters_of(*builtin.family);
  for (const auto& [parameter, argument] : llvm::zip(parameters, llvm::drop_begin(call.args()))) {
    (parameter.scalar_operand ? operands : others).push_back(argument);
  }
  IRBuilder<> at(&call);
  for (const auto& [values, offset] : {std::pair{&operands, offsetof(CoreState, operand_origin)},
                                       {&others, offsetof(CoreState, argument_origin)}}) {
    Value* const origin = masks.first_origin(at, *values);
    if (origin != at.getInt64(0)) core.store(at, origin, offset);
  }
  if (call.use_empty()) return masks.set(&call, masks.of(&call));
  at.SetInsertPoint(call.getNextNode());
  Value* const origin = core.load(at, at.getInt64Ty(), offsetof(CoreState, result_origin));
  masks.set(&call, {masks.whole_if(at, at.CreateIsNotNull(origin), call.getType()), origin});
}

}  // namespace

void receive_arguments(IRBuilder<>& at, Masks& masks, const CoreFields& core) {
  const llvm::Function& function = *at.GetInsertBlock()->getParent();
  for (const auto [index, offset] :
       llvm::enumerate(parameter_offsets(*function.getFunctionType(), at))) {
    const llvm::Argument& parameter = *function.getArg(index);
    if (masks.lacks(&parameter)) take(at, parameter, offset, masks, core);
  }
}

void pass_result(llvm::ReturnInst& exit, const Masks& masks, const CoreFields& core) {
  IRBuilder<> at(&exit);
  const llvm::Function& function = *exit.getFunction();
  if (!passes_result(function.getReturnType(), &function, at)) return;
  put(at, masks.of(exit.getReturnValue()), result_offset, core);
}

void pass_through_call(llvm::CallBase& call, Masks& masks, const CoreFields& core) {
  if (calls_device_code(call)) return pass_to_device_function(call, masks, core);
  if (const mlu::Builtin* builtin = builtin_called_by(call)) {
    return pass_to_builtin(call, *builtin, masks, core);
  }
  const llvm::StringRef name = call.getCalledOperand()->getName();
  if (name != "presil_mlu_printf" && name != "presil_mlu_putchar") return;
  IRBuilder<> at(&call);
  for (const Value* argument : call.args()) {
    check_decision(at, argument, mlu::Decision::output, masks);
  }
  if (masks.lacks(&call)) masks.set(&call, masks.of(&call));
}

}  // namespace presil::cc
