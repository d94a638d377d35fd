// Turns the markers of decisions, offsets and arithmetic into the tests that give their findings.
//
// Arithmetic on unwritten operands is no finding of its own. Its result is unwritten too.
#include "sim/mlu/compiler/pass/checked/checked.h"
#include "sim/mlu/compiler/pass/markers.h"

namespace presil::cc {
namespace {

using llvm::IRBuilder;
using llvm::Value;
using mlu::Undefined;

Value* if_written(IRBuilder<>& at, Value* condition, llvm::ArrayRef<Value*> operands,
                  const Masks& masks) {
  for (const Value* operand : operands) {
    if (masks.of(operand).are_none()) continue;
    condition = at.CreateAnd(condition, at.CreateNot(masks.any_in(at, operand)));
  }
  return condition;
}

void report_undefined(IRBuilder<>& at, Value* condition, Undefined what, Value* operand) {
  rarely(at, condition, [&](IRBuilder<>& then) {
    call_simulator(then, "presil_mlu_undefined", then.getVoidTy(),
                   {then.getInt64(static_cast<std::uint64_t>(what)),
                    then.CreateSExtOrTrunc(operand, then.getInt64Ty()),
                    then.getInt64(operand->getType()->getIntegerBitWidth())});
  });
}

Value* width_of(const Value* number) {
  return llvm::ConstantInt::get(number->getType(), number->getType()->getIntegerBitWidth());
}

Value* overflows(IRBuilder<>& at, Value* dividend, Value* divisor) {
  const unsigned bits = divisor->getType()->getIntegerBitWidth();
  return at.CreateAnd(at.CreateICmpEQ(dividend, at.getInt(llvm::APInt::getSignedMinValue(bits))),
                      at.CreateICmpEQ(divisor, at.getInt(llvm::APInt::getAllOnes(bits))));
}

void check_division(IRBuilder<>& at, llvm::ArrayRef<Value*> operands, const Masks& masks) {
  Value* const dividend = operands[0];
  Value* const divisor = operands[1];
  report_undefined(at, if_written(at, at.CreateIsNull(divisor), divisor, masks),
                   Undefined::division_by_zero, dividend);
  if (operands[2] == at.getFalse()) return;
  report_undefined(at, if_written(at, overflows(at, dividend, divisor), {dividend, divisor}, masks),
                   Undefined::division_overflow, dividend);
}

void check_offset(IRBuilder<>& at, llvm::ArrayRef<Value*> operands, const Masks& masks) {
  Value* const offset = operands[0];
  Value* const bytes = operands[1];
  Value* const size = operands[2];
  Value* const end = at.CreateBinaryIntrinsic(llvm::Intrinsic::uadd_sat, offset, bytes);
  Value* const overruns = at.CreateAnd(at.CreateICmpUGT(end, size), at.CreateIsNotNull(bytes));
  rarely(at, if_written(at, overruns, {offset, bytes}, masks), [&](IRBuilder<>& then) {
    call_simulator(then, "presil_mlu_overrun", then.getVoidTy(),
                   {offset, bytes, as_word(then, operands[3]), size, operands[4]});
  });
}

}  // namespace

void check_decision(IRBuilder<>& at, const Value* value, mlu::Decision decision,
                    const Masks& masks) {
  rarely(at, masks.any_in(at, value), [&](IRBuilder<>& then) {
    call_simulator(then, "presil_mlu_decides", then.getVoidTy(),
                   {then.getInt64(static_cast<std::uint64_t>(decision)), masks.of(value).origin});
  });
}

void check_marker(llvm::CallInst& marker, Masks& masks) {
  IRBuilder<> at(&marker);
  const llvm::SmallVector<Value*> operands = operands_of(marker);
  switch (*marker_of(marker)) {
    case Marker::decides: {
      const std::uint64_t decision = llvm::cast<llvm::ConstantInt>(operands[1])->getZExtValue();
      return check_decision(at, operands[0], static_cast<mlu::Decision>(decision), masks);
    }
    case Marker::padding:
      call_simulator(at, "presil_mlu_padding", at.getVoidTy(), operands);
      return;
    case Marker::shift: {
      Value* const distance = operands[0];
      Value* const is_too_far = at.CreateICmpUGE(distance, width_of(distance));
      return report_undefined(at, if_written(at, is_too_far, distance, masks), Undefined::shift,
                              distance);
    }
    case Marker::divide:
      return check_division(at, operands, masks);
    case Marker::folded:
      return report_undefined(at, at.getTrue(), Undefined::constant, at.getInt64(0));
    case Marker::within:
      return check_offset(at, operands, masks);
    case Marker::distance:
      // A shift that goes too far gives the same value at every level of optimisation.
      if (masks.lacks(&marker)) masks.compute(marker);
      marker.setArgOperand(0, at.CreateURem(operands[0], width_of(operands[0])));
      return;
    default:
      return;
  }
}

void guard_division(llvm::Instruction& division) {
  if (division.getType()->isVectorTy()) return;
  IRBuilder<> at(&division);
  Value* const divisor = division.getOperand(1);
  const auto* const known = llvm::dyn_cast<llvm::ConstantInt>(divisor);
  if (known != nullptr && !known->isZero() && !known->isMinusOne()) return;
  Value* traps = at.CreateIsNull(divisor);
  if (is_signed_division(division)) {
    traps = at.CreateOr(traps, overflows(at, division.getOperand(0), divisor));
  }
  Value* const one = llvm::ConstantInt::get(divisor->getType(), 1);
  division.setOperand(1, at.CreateSelect(traps, one, divisor));
}

}  // namespace presil::cc
