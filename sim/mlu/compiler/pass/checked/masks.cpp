#include "sim/mlu/compiler/pass/checked/masks.h"

#include <llvm/IR/PatternMatch.h>

#include "sim/mlu/compiler/pass/markers.h"

namespace presil::cc {
namespace {

using llvm::Constant;
using llvm::Instruction;
using llvm::IRBuilder;
using llvm::Type;
using llvm::Value;

bool is_zero(const Value* value) {
  const auto* const constant = llvm::dyn_cast<Constant>(value);
  return constant != nullptr && constant->isNullValue();
}

unsigned parts_of(const Type* aggregate) {
  return aggregate->isStructTy() ? aggregate->getStructNumElements()
                                 : aggregate->getArrayNumElements();
}

// These leave out what a constant zero makes needless, which at -O0 nothing else would.
Value* either(IRBuilder<>& at, Value* a, Value* b) {
  if (is_zero(a)) return b;
  return is_zero(b) ? a : at.CreateOr(a, b);
}
Value* both(IRBuilder<>& at, Value* a, Value* b) {
  if (is_zero(a)) return a;
  return is_zero(b) ? b : at.CreateAnd(a, b);
}
Value* without(IRBuilder<>& at, Value* bits, Value* mask) {
  return is_zero(mask) ? bits : at.CreateAnd(bits, at.CreateNot(mask));
}

Value* any_set(IRBuilder<>& at, Value* mask) {
  if (is_zero(mask)) return at.getFalse();
  if (mask->getType()->isVectorTy()) return at.CreateIsNotNull(at.CreateOrReduce(mask));
  if (!mask->getType()->isAggregateType()) return at.CreateIsNotNull(mask);
  Value* any = at.getFalse();
  for (unsigned part = 0; part < parts_of(mask->getType()); ++part) {
    any = either(at, any, any_set(at, at.CreateExtractValue(mask, part)));
  }
  return any;
}

Value* set_if(IRBuilder<>& at, Value* condition, Type* type) {
  if (type->isAggregateType()) {
    Value* mask = Constant::getNullValue(type);
    for (unsigned part = 0; part < parts_of(type); ++part) {
      Type* const part_type = llvm::ExtractValueInst::getIndexedType(type, part);
      mask = at.CreateInsertValue(mask, set_if(at, condition, part_type), part);
    }
    return mask;
  }
  if (type->isVectorTy() && !condition->getType()->isVectorTy()) {
    condition =
        at.CreateVectorSplat(llvm::cast<llvm::VectorType>(type)->getElementCount(), condition);
  }
  return at.CreateSExt(condition, type);
}

bool has_same_lanes(const Type* a, const Type* b) {
  return a->isVectorTy() && b->isVectorTy() &&
         llvm::cast<llvm::VectorType>(a)->getElementCount() ==
             llvm::cast<llvm::VectorType>(b)->getElementCount();
}

llvm::SmallVector<Value*> inputs_of(Instruction& instruction) {
  if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    return llvm::SmallVector<Value*>(call->args());
  }
  return llvm::SmallVector<Value*>(instruction.operands());
}

}  // namespace

bool UnwrittenBits::are_none() const { return is_zero(mask); }

Value* as_word(IRBuilder<>& at, Value* value) {
  if (value->getType()->isPointerTy()) return at.CreatePtrToInt(value, at.getInt64Ty());
  Type* const bits = at.getIntNTy(value->getType()->getPrimitiveSizeInBits());
  return at.CreateZExt(at.CreateBitCast(value, bits), at.getInt64Ty());
}

Type* Masks::type_for(Type* type) const {
  if (auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    llvm::SmallVector<Type*> parts;
    for (Type* part : record->elements()) parts.push_back(type_for(part));
    return llvm::StructType::get(type->getContext(), parts, record->isPacked());
  }
  if (type->isArrayTy()) {
    return llvm::ArrayType::get(type_for(type->getArrayElementType()), type->getArrayNumElements());
  }
  return type->getWithNewType(
      Type::getIntNTy(type->getContext(), layout_.getTypeSizeInBits(type->getScalarType())));
}

UnwrittenBits Masks::of(const Value* value) const {
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  Type* const word = Type::getInt64Ty(value->getContext());
  Type* const type = value->getType()->isSized() ? type_for(value->getType()) : word;
  return {Constant::getNullValue(type), Constant::getNullValue(word)};
}

Value* Masks::any_in(IRBuilder<>& at, const Value* value) const {
  return any_set(at, mask_of(value));
}

Value* Masks::whole_if(IRBuilder<>& at, Value* condition, Type* type) const {
  return set_if(at, condition, type_for(type));
}

Value* Masks::bits_of(IRBuilder<>& at, Value* value) const {
  return at.CreateBitOrPointerCast(value, type_for(value->getType()));
}

Value* Masks::first_origin(IRBuilder<>& at, llvm::ArrayRef<Value*> values) const {
  Value* origin = at.getInt64(0);
  for (const Value* value : llvm::reverse(values)) {
    if (!of(value).are_none())
      origin = at.CreateSelect(any_in(at, value), of(value).origin, origin);
  }
  return origin;
}

// The same, but it may be anything if none of them has unwritten bits.
Value* Masks::origin_among(IRBuilder<>& at, llvm::ArrayRef<Value*> values) const {
  Value* origin = nullptr;
  for (const Value* value : llvm::reverse(values)) {
    const UnwrittenBits bits = of(value);
    if (bits.are_none() || bits.origin == origin) continue;
    origin =
        origin == nullptr ? bits.origin : at.CreateSelect(any_in(at, value), bits.origin, origin);
  }
  return origin != nullptr ? origin : at.getInt64(0);
}

void Masks::compute(Instruction& instruction) {
  IRBuilder<> at(&instruction);
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    phis_.push_back(phi);
    set(phi, {at.CreatePHI(type_for(phi->getType()), 0), at.CreatePHI(at.getInt64Ty(), 0)});
    return;
  }
  if (marker_of(instruction) == Marker::junk) {
    set(&instruction, {whole_if(at, at.getTrue(), instruction.getType()),
                       as_word(at, instruction.getOperand(0))});
    return;
  }
  Value* const mask = result_mask(at, instruction);
  auto* const select = llvm::dyn_cast<llvm::SelectInst>(&instruction);
  if (select == nullptr || select->getCondition()->getType()->isVectorTy()) {
    set(&instruction, {mask, origin_among(at, inputs_of(instruction))});
    return;
  }
  Value* const condition = select->getCondition();
  Value* origin = at.CreateSelect(condition, of(select->getTrueValue()).origin,
                                  of(select->getFalseValue()).origin);
  if (!of(condition).are_none()) {
    origin = at.CreateSelect(mask_of(condition), of(condition).origin, origin);
  }
  set(select, {mask, origin});
}

void Masks::finish_phis() {
  for (llvm::PHINode* phi : phis_) {
    const UnwrittenBits bits = of(phi);
    for (const llvm::Use& incoming : phi->incoming_values()) {
      llvm::BasicBlock* const from = phi->getIncomingBlock(incoming);
      llvm::cast<llvm::PHINode>(bits.mask)->addIncoming(of(incoming).mask, from);
      llvm::cast<llvm::PHINode>(bits.origin)->addIncoming(of(incoming).origin, from);
    }
  }
}

Value* Masks::result_mask(IRBuilder<>& at, Instruction& instruction) const {
  const auto operand = [&](unsigned index) { return instruction.getOperand(index); };
  Type* const type = type_for(instruction.getType());
  switch (instruction.getOpcode()) {
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
      return at.CreateZExtOrTrunc(mask_of(operand(0)), type);
    case Instruction::SExt:
      return at.CreateSExt(mask_of(operand(0)), type);
    case Instruction::BitCast:
    case Instruction::FNeg:
      return at.CreateBitCast(mask_of(operand(0)), type);
    case Instruction::Freeze:
      return at.CreateFreeze(mask_of(operand(0)));
    case Instruction::ICmp:
      return comparison(at, llvm::cast<llvm::ICmpInst>(instruction));
    case Instruction::Select:
      return choice(at, llvm::cast<llvm::SelectInst>(instruction));
    case Instruction::ExtractValue:
      return at.CreateExtractValue(mask_of(operand(0)),
                                   llvm::cast<llvm::ExtractValueInst>(instruction).getIndices());
    case Instruction::InsertValue:
      return at.CreateInsertValue(mask_of(operand(0)), mask_of(operand(1)),
                                  llvm::cast<llvm::InsertValueInst>(instruction).getIndices());
    case Instruction::ExtractElement:
      return either(at, at.CreateExtractElement(mask_of(operand(0)), operand(1)),
                    set_if(at, any_in(at, operand(1)), type));
    case Instruction::InsertElement:
      return either(at,
                    at.CreateInsertElement(mask_of(operand(0)), mask_of(operand(1)), operand(2)),
                    set_if(at, any_in(at, operand(2)), type));
    case Instruction::ShuffleVector:
      // Lanes that the shuffle leaves open would be poison.
      return at.CreateFreeze(at.CreateShuffleVector(
          mask_of(operand(0)), mask_of(operand(1)),
          llvm::cast<llvm::ShuffleVectorInst>(instruction).getShuffleMask()));
    case Instruction::Call:
      return intrinsic(at, llvm::cast<llvm::CallInst>(instruction));
    default:
      return integer_arithmetic(at, instruction);
  }
}

// One unwritten bit in any operand makes the whole result so, or its lane of a vector.
Value* Masks::spread(IRBuilder<>& at, Instruction& instruction) const {
  Type* const type = type_for(instruction.getType());
  Value* any = at.getFalse();
  Value* lanes = Constant::getNullValue(type);
  for (const Value* input : inputs_of(instruction)) {
    if (has_same_lanes(input->getType(), type)) {
      lanes = either(at, lanes, set_if(at, at.CreateIsNotNull(mask_of(input)), type));
    } else {
      any = either(at, any, any_in(at, input));
    }
  }
  return either(at, lanes, set_if(at, any, type));
}

Value* Masks::integer_arithmetic(IRBuilder<>& at, Instruction& instruction) const {
  if (!instruction.isBinaryOp()) return spread(at, instruction);
  Value* const a = instruction.getOperand(0);
  Value* const b = instruction.getOperand(1);
  Value* const in_a = mask_of(a);
  Value* const in_b = mask_of(b);
  switch (instruction.getOpcode()) {
    case Instruction::Xor:
      return either(at, in_a, in_b);
    // A written 0 settles a bit of an AND, and a written 1 that of an OR.
    case Instruction::And:
      return either(at, both(at, in_a, either(at, b, in_b)), both(at, in_b, a));
    case Instruction::Or:
      return either(at, both(at, in_a, either(at, at.CreateNot(b), in_b)),
                    both(at, in_b, at.CreateNot(a)));
    // The carries that are in doubt show as a difference between the least and the most.
    case Instruction::Add:
    case Instruction::Sub: {
      const bool adds = instruction.getOpcode() == Instruction::Add;
      const auto opcode = adds ? Instruction::Add : Instruction::Sub;
      Value* const least_b = without(at, b, in_b);
      Value* const most_b = either(at, b, in_b);
      Value* const least = at.CreateBinOp(opcode, without(at, a, in_a), adds ? least_b : most_b);
      Value* const most = at.CreateBinOp(opcode, either(at, a, in_a), adds ? most_b : least_b);
      return either(at, at.CreateXor(least, most), either(at, in_a, in_b));
    }
    case Instruction::Mul:
      return product(at, a, b);
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr: {
      const auto opcode = static_cast<Instruction::BinaryOps>(instruction.getOpcode());
      return either(at, is_zero(in_a) ? in_a : at.CreateBinOp(opcode, in_a, b),
                    set_if(at, at.CreateIsNotNull(in_b), in_b->getType()));
    }
    default:
      return spread(at, instruction);
  }
}

// An unwritten bit of one factor reaches the bits from its own up, moved by the other's low zeros.
// So a written 0 makes the product written.
Value* Masks::product(IRBuilder<>& at, Value* a, Value* b) const {
  using namespace llvm::PatternMatch;
  if (match(b, m_Power2())) return at.CreateMul(mask_of(a), b);
  if (match(a, m_Power2())) return at.CreateMul(mask_of(b), a);
  const auto reach = [&](const Value* factor, Value* other) {
    Value* const mask = mask_of(factor);
    if (is_zero(mask)) return mask;
    Value* const lowest = at.CreateMul(mask, either(at, other, mask_of(other)));
    return at.CreateOr(lowest, at.CreateNeg(lowest));
  };
  return either(at, reach(a, b), reach(b, a));
}

// The result is written if it is the same for every value of the unwritten bits.
Value* Masks::comparison(IRBuilder<>& at, llvm::ICmpInst& compare) const {
  Value* a = bits_of(at, compare.getOperand(0));
  Value* b = bits_of(at, compare.getOperand(1));
  Value* const in_a = mask_of(compare.getOperand(0));
  Value* const in_b = mask_of(compare.getOperand(1));
  if (compare.isEquality()) {
    Value* const in_either = either(at, in_a, in_b);
    return both(at, at.CreateIsNotNull(in_either),
                at.CreateIsNull(without(at, at.CreateXor(a, b), in_either)));
  }
  if (compare.isSigned()) {
    const llvm::APInt sign = llvm::APInt::getSignMask(a->getType()->getScalarSizeInBits());
    a = at.CreateXor(a, sign);
    b = at.CreateXor(b, sign);
  }
  const llvm::CmpInst::Predicate order = compare.getUnsignedPredicate();
  return at.CreateXor(at.CreateICmp(order, without(at, a, in_a), either(at, b, in_b)),
                      at.CreateICmp(order, either(at, a, in_a), without(at, b, in_b)));
}

Value* Masks::choice(IRBuilder<>& at, llvm::SelectInst& select) const {
  Value* const a = select.getTrueValue();
  Value* const b = select.getFalseValue();
  Value* const chosen = at.CreateSelect(select.getCondition(), mask_of(a), mask_of(b));
  if (of(select.getCondition()).are_none()) return chosen;
  // If the choice is in doubt, only the bits that both have alike are written.
  Value* in_doubt = whole_if(at, at.getTrue(), select.getType());
  if (select.getType()->isIntOrIntVectorTy()) {
    in_doubt = at.CreateFreeze(either(at, at.CreateXor(a, b), either(at, mask_of(a), mask_of(b))));
  }
  return at.CreateSelect(mask_of(select.getCondition()), in_doubt, chosen);
}

Value* Masks::intrinsic(IRBuilder<>& at, llvm::CallInst& call) const {
  const auto mask = [&](unsigned index) { return mask_of(call.getArgOperand(index)); };
  const llvm::Intrinsic::ID id = call.getIntrinsicID();
  switch (id) {
    case llvm::Intrinsic::bswap:
    case llvm::Intrinsic::bitreverse:
      return at.CreateUnaryIntrinsic(id, mask(0));
    case llvm::Intrinsic::fshl:
    case llvm::Intrinsic::fshr: {
      Value* const moved =
          at.CreateIntrinsic(id, call.getType(), {mask(0), mask(1), call.getArgOperand(2)});
      return either(at, moved, set_if(at, at.CreateIsNotNull(mask(2)), call.getType()));
    }
    case llvm::Intrinsic::expect:
      return mask(0);
    default:
      return spread(at, call);
  }
}

}  // namespace presil::cc
