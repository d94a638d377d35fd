// Finds the values that may have unwritten bits. All others need neither markers nor masks.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Module.h>

#include "sim/mlu/compiler/pass/accesses.h"

namespace presil::cc {

class MaybeUnwritten {
 public:
  explicit MaybeUnwritten(llvm::Function& function);

  [[nodiscard]] bool has(const llvm::Value* value) const { return values_.contains(value); }
  // Whether such bits may be stored in this private variable.
  [[nodiscard]] bool reaches(const llvm::Value* local) const { return locals_.contains(local); }
  [[nodiscard]] const PrivateLocals& private_locals() const { return private_locals_; }

 private:
  void start_from(llvm::Instruction& instruction);
  void pass_to(llvm::Instruction& user);
  void add(llvm::Value* value);
  void add_contents(const llvm::Value* local);
  void read_by(llvm::Instruction& reader);

  PrivateLocals private_locals_;
  llvm::DenseMap<const llvm::Value*, llvm::SmallVector<llvm::Instruction*>> readers_;
  llvm::DenseSet<const llvm::Value*> values_;
  llvm::DenseSet<const llvm::Value*> locals_;
  std::vector<llvm::Value*> pending_;
};

// Works out which parameters and results are always written, and keeps that in their attributes.
void find_written_parameters(llvm::Module& module);
bool is_always_written(const llvm::Argument& parameter);
bool returns_written(const llvm::Function& function);

// Whether it goes to a function of BANG C, and not to the simulator or the C library.
bool calls_device_code(const llvm::CallBase& call);

}  // namespace presil::cc
