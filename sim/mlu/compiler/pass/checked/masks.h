// Follows unwritten bits through a function's arithmetic.
//
// Beside each value that may have some, checked code computes a mask of them. The rules are exact
// to the bit wherever the optimiser packs unrelated values into one word.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "sim/mlu/compiler/pass/maybe_unwritten.h"

namespace presil::cc {

struct UnwrittenBits {
  llvm::Value* mask;    // has the value's shape, made of integers
  llvm::Value* origin;  // an mlu::UnwrittenOrigin

  // Whether the code is known, as it is compiled, to have none.
  [[nodiscard]] bool are_none() const;
};

class Masks {
 public:
  Masks(const MaybeUnwritten& unwritten, const llvm::DataLayout& layout)
      : unwritten_(unwritten), layout_(layout) {}

  [[nodiscard]] llvm::Type* type_for(llvm::Type* type) const;
  [[nodiscard]] UnwrittenBits of(const llvm::Value* value) const;
  // Whether the value may have unwritten bits, and has no mask yet.
  [[nodiscard]] bool lacks(const llvm::Value* value) const {
    return unwritten_.has(value) && !known_.contains(value);
  }
  void set(const llvm::Value* value, UnwrittenBits bits) { known_[value] = bits; }

  // For an instruction that only computes, once its operands have theirs.
  void compute(llvm::Instruction& instruction);
  // Once all values have theirs.
  void finish_phis();

  // An i1 that says whether the value has any.
  llvm::Value* any_in(llvm::IRBuilder<>& at, const llvm::Value* value) const;
  // That of the first of the values that has any, or 0.
  llvm::Value* first_origin(llvm::IRBuilder<>& at, llvm::ArrayRef<llvm::Value*> values) const;
  // The mask of a value that is unwritten as a whole if the condition holds.
  llvm::Value* whole_if(llvm::IRBuilder<>& at, llvm::Value* condition, llvm::Type* type) const;

 private:
  llvm::Value* mask_of(const llvm::Value* value) const { return of(value).mask; }
  llvm::Value* bits_of(llvm::IRBuilder<>& at, llvm::Value* value) const;
  llvm::Value* origin_among(llvm::IRBuilder<>& at, llvm::ArrayRef<llvm::Value*> values) const;

  llvm::Value* result_mask(llvm::IRBuilder<>& at, llvm::Instruction& instruction) const;
  llvm::Value* spread(llvm::IRBuilder<>& at, llvm::Instruction& instruction) const;
  llvm::Value* integer_arithmetic(llvm::IRBuilder<>& at, llvm::Instruction& instruction) const;
  llvm::Value* product(llvm::IRBuilder<>& at, llvm::Value* a, llvm::Value* b) const;
  llvm::Value* comparison(llvm::IRBuilder<>& at, llvm::ICmpInst& compare) const;
  llvm::Value* choice(llvm::IRBuilder<>& at, llvm::SelectInst& select) const;
  llvm::Value* intrinsic(llvm::IRBuilder<>& at, llvm::CallInst& call) const;

  const MaybeUnwritten& unwritten_;
  const llvm::DataLayout& layout_;
  llvm::DenseMap<const llvm::Value*, UnwrittenBits> known_;
  std::vector<llvm::PHINode*> phis_;
};

// The bits of a value for which fits_word holds, as an i64.
llvm::Value* as_word(llvm::IRBuilder<>& at, llvm::Value* value);

}  // namespace presil::cc
