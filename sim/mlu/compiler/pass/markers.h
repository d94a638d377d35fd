// Markers keep what the source does while the optimiser changes the code around them.
//
// They go in before optimisation. The optimiser may neither remove nor invent one, but it moves
// loads and stores past them as if they were not there. Afterwards they are not counted as work;
// the checked copy of a function turns them into checks, and the unchecked one loses them.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "sim/mlu/compiler/pass/accesses.h"

namespace presil::cc {

// Each comment gives the operands.
enum class Marker {
  // These stand for something that the source does.
  access,   // see mark_access
  padding,  // address, the list for presil_mlu_padding
  decides,  // value, mlu::Decision
  shift,    // distance
  divide,   // dividend, divisor, whether it is signed
  folded,   // none: clang has found that arithmetic on constants has no result
  within,   // offset, bytes, the variable's bytes, whether it stores, the variable's name

  // These have a value, about which the optimiser can conclude nothing.
  junk,       // a variable's name, an offset in it: what it holds before it is written
  distance,   // the distance of a shift, so that a wrong one does not make the result poison
  divisor,    // the same for a division
  condition,  // a branch's condition, which stays unknown where the branch has been hoisted
  written,    // a value that counts as written
  joined,     // a builtin's result, then its arguments: it is unwritten if any of them is
};

std::optional<Marker> marker_of(const llvm::Value& value);
constexpr bool has_value(Marker marker) { return marker >= Marker::junk; }
llvm::SmallVector<llvm::Value*> operands_of(const llvm::CallInst& marker);
std::vector<llvm::CallInst*> markers_in(llvm::Function& function);

// `type` is that of the marker's value, if it has one.
llvm::CallInst* mark(llvm::IRBuilder<>& at, Marker marker, llvm::ArrayRef<llvm::Value*> operands,
                     llvm::Type* type = nullptr);
llvm::CallInst* mark_access(llvm::IRBuilder<>& at, const PlainAccess& access);
PlainAccess marked_access(const llvm::CallInst& marker);
void mark_decision(llvm::IRBuilder<>& at, llvm::Value* value, mlu::Decision decision);

// Puts the marker's value in its place, and removes what only the marker used.
void remove_marker(llvm::CallInst& marker);
void remove_markers(llvm::Function& function);

// How findings name a local variable or a constant. Its address is an mlu::UnwrittenOrigin.
llvm::Constant* variable_name(llvm::Module& module, const llvm::Value& object);

}  // namespace presil::cc
