// The checked copy of each function: it tells the simulator of its accesses, follows unwritten
// bits, and turns the markers into checks. kernel_abi.h has the simulator's side.
#pragma once

#include "sim/mlu/compiler/pass/checked/masks.h"
#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {

// copies.cpp. Returns each function's copy, and takes the markers out of both.
std::map<const llvm::Function*, llvm::Function*> make_checked_copies(
    const std::vector<llvm::Function*>& functions);

// function.cpp
void add_checks(llvm::Function& function);

// Calls a function of the simulator, whose parameters have the types of the arguments.
llvm::CallInst* call_simulator(llvm::IRBuilder<>& at, const llvm::Twine& name, llvm::Type* result,
                               llvm::ArrayRef<llvm::Value*> arguments);
// Builds code at `at` that runs only in the rare case that the condition holds. Afterwards `at`
// stands behind it.
void rarely(llvm::IRBuilder<>& at, llvm::Value* condition,
            llvm::function_ref<void(llvm::IRBuilder<>&)> build);

// findings.cpp: the markers other than accesses.
void check_marker(llvm::CallInst& marker, Masks& masks);
void check_decision(llvm::IRBuilder<>& at, const llvm::Value* value, mlu::Decision decision,
                    const Masks& masks);
// Checked code goes on after a division that has no result.
void guard_division(llvm::Instruction& division);

// calls.cpp: masks cross a call through the core's state.
void receive_arguments(llvm::IRBuilder<>& at, Masks& masks, const CoreFields& core);
void pass_result(llvm::ReturnInst& exit, const Masks& masks, const CoreFields& core);
void pass_through_call(llvm::CallBase& call, Masks& masks, const CoreFields& core);

// shared_locals.cpp: tells the simulator of variables that are not private, and gives them margins.
void declare_shared_locals(llvm::Instruction& start, llvm::ArrayRef<llvm::AllocaInst*> locals);

}  // namespace presil::cc
