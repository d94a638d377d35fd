// The checks of plain accesses, and the masks that they move.
//
// A private variable has its masks in a second variable beside it. Every other access first calls
// the simulator, which has the masks of all other memory and gives the address to use.
#pragma once

#include "sim/mlu/compiler/pass/checked/masks.h"
#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {

// The line of each access that is in the source as well as in the optimised code, by its operand.
using SourceLines = std::map<const llvm::Use*, llvm::DebugLoc>;
// Removes the markers of those accesses, so that one call of the simulator does for both.
SourceLines join_markers_to_accesses(llvm::Function& function);

class CheckedMemory {
 public:
  CheckedMemory(llvm::IRBuilder<>& at_start, const MaybeUnwritten& unwritten, Masks& masks,
                const CoreFields& core, const SourceLines& source_lines);

  void check(llvm::Instruction& instruction);
  // For an access that the optimiser has removed or moved.
  void check_marker(llvm::CallInst& marker);

 private:
  struct LocalMasks {
    llvm::Value* masks = nullptr;   // null if the variable is always written
    llvm::Value* origin = nullptr;  // where the origin of the last unwritten bits is kept
  };
  // Where one access goes.
  struct Place {
    PlainAccess access;
    mlu::PlainRole role;
    llvm::DebugLoc line;
    bool is_simulated = true;  // not a private variable or a constant
    LocalMasks local{};        // at the access's own offset
  };

  Place locate(llvm::IRBuilder<>& at, PlainAccess access);
  void keep_inside(llvm::IRBuilder<>& at, Place& place, llvm::Value* offset, std::uint64_t size);
  llvm::Value* written_address(llvm::IRBuilder<>& at, const Place& place) const;
  llvm::Value* written_length(llvm::IRBuilder<>& at, llvm::Value* bytes) const;

  UnwrittenBits load(llvm::IRBuilder<>& at, Place& place, llvm::Type* type);
  void store(llvm::IRBuilder<>& at, Place& place);
  void fill(llvm::IRBuilder<>& at, Place& place);
  void copy(llvm::IRBuilder<>& at, Place& from, Place& to);
  void keep_origin(llvm::IRBuilder<>& at, const Place& place, llvm::Value* is_unwritten,
                   llvm::Value* origin) const;

  // Each calls the simulator, and updates the place's address.
  void call_for_any_size(llvm::IRBuilder<>& at, Place& place, llvm::Value* data = nullptr,
                         llvm::Value* mask = nullptr, llvm::Value* origin = nullptr) const;
  llvm::CallInst* call_for_scalar(llvm::IRBuilder<>& at, Place& place, llvm::Type* result,
                                  llvm::ArrayRef<llvm::Value*> more) const;
  llvm::Value* in_memory(llvm::IRBuilder<>& at, llvm::Value* value);
  llvm::AllocaInst* new_local(llvm::Type* type) const;

  llvm::Function& function_;
  const MaybeUnwritten& unwritten_;
  Masks& masks_;
  const CoreFields& core_;
  const SourceLines& source_lines_;
  bool may_overrun_locals_;
  std::map<const llvm::Value*, LocalMasks> local_masks_;
  llvm::Value* spare_ = nullptr;  // takes the accesses that would overrun a variable
};

}  // namespace presil::cc
