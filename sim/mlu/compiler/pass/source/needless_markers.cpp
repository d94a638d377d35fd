// Each marker that goes lets the optimiser do as it would have done with none.
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/ConstantRange.h>

#include "sim/mlu/compiler/pass/markers.h"
#include "sim/mlu/compiler/pass/maybe_unwritten.h"
#include "sim/mlu/compiler/pass/source/source.h"

namespace presil::cc {
namespace {

using llvm::APInt;
using llvm::CallInst;
using llvm::ConstantRange;
using llvm::Value;

class Judge {
 public:
  Judge(llvm::Function& function, llvm::FunctionAnalysisManager& analyses)
      : function_(function), analyses_(analyses), unwritten_(function) {}

  bool is_needless(CallInst& marker) {
    const llvm::SmallVector<Value*> operands = operands_of(marker);
    const auto range = [&](std::size_t operand) { return range_of(operands[operand], marker); };
    switch (*marker_of(marker)) {
      case Marker::decides:
      case Marker::written:
        return !unwritten_.has(operands[0]);
      case Marker::joined:
        return llvm::none_of(llvm::drop_begin(operands),
                             [&](const Value* argument) { return unwritten_.has(argument); });
      case Marker::shift:
      case Marker::distance:
        return range(0).getUnsignedMax().ult(operands[0]->getType()->getIntegerBitWidth());
      case Marker::divisor:
        return !may_be_zero(range(0));
      case Marker::divide: {
        const bool is_signed = llvm::cast<llvm::ConstantInt>(operands[2])->isOne();
        const ConstantRange divisor = range(1);
        return !may_be_zero(divisor) && !(is_signed && may_overflow(range(0), divisor));
      }
      case Marker::within: {
        const APInt end = range(0).getUnsignedMax().uadd_sat(range(1).getUnsignedMax());
        return end.ule(range(2).getUnsignedMin());
      }
      default:
        return false;
    }
  }

 private:
  static bool may_be_zero(const ConstantRange& range) {
    return range.contains(APInt::getZero(range.getBitWidth()));
  }

  static bool may_overflow(const ConstantRange& dividend, const ConstantRange& divisor) {
    const unsigned bits = divisor.getBitWidth();
    return dividend.contains(APInt::getSignedMinValue(bits)) &&
           divisor.contains(APInt::getAllOnes(bits));
  }

  // For an index in a loop, one analysis knows where it starts and the other what ends the loop.
  // Neither carries what it knows through the arithmetic for the other's sake.
  ConstantRange range_of(Value* value, CallInst& place, int depth = 4) {
    if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(value)) return known->getValue();
    const unsigned bits = value->getType()->getIntegerBitWidth();
    if (llvm::isa<llvm::Constant>(value)) return ConstantRange::getFull(bits);
    auto& evolution = analyses_.getResult<llvm::ScalarEvolutionAnalysis>(function_);
    auto& conditions = analyses_.getResult<llvm::LazyValueAnalysis>(function_);
    ConstantRange range = conditions.getConstantRange(value, &place, false)
                              .intersectWith(evolution.getSignedRange(evolution.getSCEV(value)));
    if (depth == 0) return range;

    const auto operand_range = [&](unsigned index) {
      return range_of(llvm::cast<llvm::User>(value)->getOperand(index), place, depth - 1);
    };
    if (const auto* arithmetic = llvm::dyn_cast<llvm::BinaryOperator>(value)) {
      return range.intersectWith(
          operand_range(0).binaryOp(arithmetic->getOpcode(), operand_range(1)));
    }
    if (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(value)) {
      return range.intersectWith(
          operand_range(0).castOp(llvm::cast<llvm::CastInst>(value)->getOpcode(), bits));
    }
    return range;
  }

  llvm::Function& function_;
  llvm::FunctionAnalysisManager& analyses_;
  MaybeUnwritten unwritten_;
};

}  // namespace

void remove_needless_markers(llvm::Function& function, llvm::FunctionAnalysisManager& analyses) {
  const std::vector<CallInst*> markers = markers_in(function);
  if (markers.empty()) return;
  Judge judge(function, analyses);
  std::vector<llvm::WeakVH> needless;
  for (CallInst* marker : markers) {
    if (judge.is_needless(*marker)) needless.emplace_back(marker);
  }
  for (const llvm::WeakVH& marker : needless) {
    if (marker != nullptr) remove_marker(*llvm::cast<CallInst>(marker));
  }
}

}  // namespace presil::cc
