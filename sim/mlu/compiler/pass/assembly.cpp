// Turns the MLU's inline assembly into calls of builtins, or into ordinary instructions.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

#include <algorithm>
#include <numeric>

#include "models/mlu/isa/builtin.h"
#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

using llvm::StringRef;
using llvm::Value;
using mlu::Type;

const std::map<StringRef, Type> types{{"f32", Type::f32}, {"f16", Type::f16}, {"s32", Type::i32},
                                      {"u32", Type::u32}, {"s16", Type::i16}, {"u16", Type::u16}};

// The steps of `fuse`, each with the builtin that does the same.
const std::map<StringRef, std::string> steps{
    {"add", "add"}, {"sub", "sub"}, {"mul", "mul"}, {"and", "band"}, {"or", "bor"}, {"xor", "bxor"},
    {"eq", "eq"},   {"ne", "ne"},   {"lt", "lt"},   {"le", "le"},    {"gt", "gt"},  {"ge", "ge"}};

class Statement {
 public:
  Statement(llvm::CallBase& call, StringRef text, Program& program)
      : call_(call), at_(&call), program_(program), name_(text.take_until(llvm::isSpace)) {
    text.drop_front(name_.size()).split(operands_, ',', -1, false);
    for (StringRef& operand : operands_) operand = operand.trim();
    outputs_ = call.getType()->isVoidTy() ? 0 : 1;
    if (call.getType()->isStructTy()) refuse();
  }

  // Returns what it gives the output operand, if it has one.
  Value* lower() {
    const auto [stem, suffix] = name_.rsplit('.');
    const auto type = types.find(suffix);
    if (is("findlast1.gpr.b32", 2, 1)) {
      Value* const source = at_.CreateZExtOrTrunc(value(operands_[1]), at_.getInt32Ty());
      Value* const zeros = at_.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, source, at_.getFalse());
      return at_.CreateSExtOrTrunc(at_.CreateSub(at_.getInt32(31), zeros), call_.getType());
    }
    if (is("index.vvr.f32", 3, 1) && call_.getType()->isVectorTy()) return index();
    if (name_.starts_with("readperf.") ||
        (name_ == "mv.sreg.gpr" && !operands_.empty() && operands_[0].starts_with("%perf_"))) {
      return nullptr;  // marks for the vendor's profiler
    }
    if (is("sync", 0) || is("sync.all", 0)) {
      call("__sync", Type::u8, false, {});
    } else if (is("gather.vector.nram.nram.nram.u32", 6)) {
      Value* const within_nram =
          at_.getInt64(mlu::direction_of(mlu::Space::nram, mlu::Space::nram));
      call("__gather", Type::u8, false,
           {operand(0), operand(1), operand(2), operand(3), within_nram, operand(5), operand(4)});
    } else if (is_single_segment_load()) {
      Value* const to_nram = at_.getInt64(mlu::direction_of(mlu::Space::gdram, mlu::Space::nram));
      call("__memcpy_async", Type::u8, false, {operand(0), operand(1), operand(2), to_nram});
    } else if (type != types.end() && stem == "div.scalar.nram" && is(name_, 4)) {
      call("__bang_div", type->second, true,
           {operand(0), operand(1), bits(operands_[2], type->second), operand(3)});
    } else if (type != types.end() && stem == "fuse.nram" && operands_.size() > 3 &&
               outputs_ == 0) {
      fuse(type->second);
    } else {
      refuse();
    }
    return nullptr;
  }

 private:
  [[noreturn]] void refuse() const {
    fail(position_of(call_),
         "unknown asm instruction '" + name_.str() + "', or an unknown form of it");
  }
  [[nodiscard]] bool is(StringRef name, std::size_t operands, unsigned outputs = 0) const {
    return name_ == name && operands_.size() == operands && outputs_ == outputs;
  }

  // ld.3d.async.nram.gdram.HINT [dst], [src], bytes, and eight strides and counts. Public code has
  // only zeros for those, so their order is unknown. The hint is for a cache that is not modelled.
  [[nodiscard]] bool is_single_segment_load() const {
    StringRef hint = name_;
    if (!hint.consume_front("ld.3d.async.nram.gdram") || !is(name_, 11)) return false;
    return llvm::is_contained({"", ".scmlock", ".scmunlock", ".scmnormal"}, hint) &&
           std::all_of(operands_.begin() + 3, operands_.end(),
                       [](StringRef text) { return text == "0"; });
  }

  // `$2`, `[$2]` or a whole number.
  Value* value(StringRef text) {
    text = text.trim("[] \t");
    std::int64_t number = 0;
    const bool refers = text.consume_front("$");
    if (text.getAsInteger(0, number)) refuse();
    if (!refers) return at_.getInt64(number);
    number -= outputs_;
    if (number < 0 || number >= call_.arg_size()) refuse();
    return call_.getArgOperand(number);
  }

  Value* word(Value* given) {
    if (given->getType()->isPointerTy()) return at_.CreatePtrToInt(given, at_.getInt64Ty());
    if (!given->getType()->isIntegerTy()) refuse();
    return at_.CreateSExtOrTrunc(given, at_.getInt64Ty());
  }
  Value* operand(std::size_t index) { return word(value(operands_[index])); }

  // A number in the text is meant by value, and an integer in a register by its bits.
  Value* real(StringRef text, llvm::Type* type) {
    Value* const given = value(text);
    if (given->getType()->isFloatingPointTy()) return at_.CreateFPCast(given, type);
    if (!text.contains('$')) return at_.CreateSIToFP(given, type);
    return at_.CreateBitCast(
        at_.CreateTrunc(word(given), at_.getIntNTy(type->getScalarSizeInBits())), type);
  }
  Value* bits(StringRef text, Type type) {
    Value* given = is_real(type)
                       ? real(text, type == Type::f32 ? at_.getFloatTy() : at_.getHalfTy())
                       : value(text);
    if (given->getType()->isFloatingPointTy()) {
      given = at_.CreateBitCast(given, at_.getIntNTy(given->getType()->getScalarSizeInBits()));
    }
    return at_.CreateAnd(word(given), (std::uint64_t{1} << 8 * size_of(type)) - 1);
  }

  void call(const std::string& name, Type type, bool scalar, llvm::SmallVector<Value*> arguments) {
    const auto found = std::ranges::find_if(mlu::builtins(), [&](const mlu::Builtin& builtin) {
      return builtin.name == name && builtin.type == type &&
             builtin.fields.size() == arguments.size() &&
             (builtin.b == mlu::Operand::scalar) == scalar;
    });
    if (found == mlu::builtins().end()) refuse();
    arguments.insert(arguments.begin(), at_.getInt32(found - mlu::builtins().begin()));
    at_.CreateCall(call_.getModule()->getOrInsertFunction(
                       "presil_mlu_call",
                       llvm::FunctionType::get(at_.getInt32Ty(), at_.getInt32Ty(), true)),
                   arguments)
        ->setCannotMerge();
  }

  // fuse.nram.T [dst], n, [src], .op(scalar), .op([vector]), ...
  void fuse(Type type) {
    Value* from = operand(2);
    for (std::size_t i = 3; i < operands_.size(); ++i) {
      const auto [name, second] = operands_[i].ltrim('.').rtrim(')').split('(');
      const auto step = steps.find(name.trim());
      if (step == steps.end()) refuse();
      const bool scalar = !second.contains('[');
      // The result may be an operand of a later step.
      Value* const to = i + 1 == operands_.size()
                            ? operand(0)
                            : word(scratch_variable(*call_.getModule(), program_));
      call("__bang_" + step->second + (scalar ? "_scalar" : ""), type, scalar,
           {to, from, scalar ? bits(second, type) : word(value(second)), operand(1)});
      from = to;
    }
  }

  // index.vvr.f32 dst, start, step
  Value* index() {
    const unsigned lanes = llvm::cast<llvm::FixedVectorType>(call_.getType())->getNumElements();
    if (!call_.getType()->getScalarType()->isFloatTy()) refuse();
    const auto all = [&](std::size_t operand) {
      return at_.CreateVectorSplat(lanes, real(operands_[operand], at_.getFloatTy()));
    };
    std::vector<float> numbers(lanes);
    std::iota(numbers.begin(), numbers.end(), 0.0F);
    return at_.CreateFAdd(
        all(1), at_.CreateFMul(all(2), llvm::ConstantDataVector::get(at_.getContext(), numbers)));
  }

  llvm::CallBase& call_;
  llvm::IRBuilder<> at_;
  Program& program_;
  StringRef name_;
  llvm::SmallVector<StringRef> operands_;
  unsigned outputs_;
};

}  // namespace

void lower_asm(llvm::CallBase& call, Program& program) {
  llvm::SmallVector<StringRef> statements;
  StringRef(llvm::cast<llvm::InlineAsm>(call.getCalledOperand())->getAsmString())
      .split(statements, ';');
  bool lowered = false;
  for (StringRef text : statements) {
    // `.volatile{...}` keeps the vendor's assembler from changing a group. LLVM writes `$(...$)`.
    text = text.trim();
    if (text.consume_front("$)")) text = text.trim();
    if (text.consume_front(".volatile$(")) text = text.trim();
    if (text.empty()) continue;
    if (Value* const result = Statement(call, text, program).lower())
      call.replaceAllUsesWith(result);
    lowered = true;
  }
  if (lowered) call.eraseFromParent();
}

}  // namespace presil::cc
