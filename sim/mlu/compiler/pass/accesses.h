// The plain accesses of an instruction, and the local variables that they go to.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <optional>

#include "models/mlu/isa/kernel_abi.h"

namespace presil::cc {

// A plain load or store, one side of a memcpy or memset, or a pointer given to the C library.
struct PlainAccess {
  llvm::Value* address;
  llvm::Value* bytes;
  mlu::PlainUse use;
  llvm::Value* data = nullptr;   // a store's value, a fill's byte or a copy's source, if known
  llvm::Use* operand = nullptr;  // where the instruction has the address; null for a marker

  [[nodiscard]] bool is_store() const { return use >= mlu::PlainUse::store; }
};
llvm::SmallVector<PlainAccess, 2> accesses_of(llvm::Instruction& instruction);

// Whether a value of this type can be given to the simulator as one 64-bit word.
bool fits_word(const llvm::Type& type);

// A local variable, or a parameter that is passed by value in memory.
bool is_local(const llvm::Value& object);
// A constant of this file, or a built-in variable such as taskId.
bool is_constant(const llvm::Value& object);
// Of a local variable or a constant, unless it is known only at run time.
std::optional<std::uint64_t> fixed_size(const llvm::Value& object, const llvm::DataLayout& layout);
// Every object that the address may point into.
llvm::SmallVector<const llvm::Value*> objects_at(const llvm::Value& address);
// Whether the access is at constant offsets inside local variables or constants.
bool is_surely_inside(const PlainAccess& access, const llvm::DataLayout& layout);

// A local variable is private if only its own function's loads, stores, copies and fills use its
// address, and none of those may go to another variable instead.
class PrivateLocals {
 public:
  explicit PrivateLocals(llvm::Function& function);

  // The private variable that the address points into, or null.
  [[nodiscard]] llvm::Value* at(const llvm::Value* address) const {
    return owners_.lookup(address);
  }

 private:
  void add_if_private(llvm::Value& local);

  llvm::DenseMap<const llvm::Value*, llvm::Value*> owners_;
};

}  // namespace presil::cc
