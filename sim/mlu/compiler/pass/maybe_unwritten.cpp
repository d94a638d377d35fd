#include "sim/mlu/compiler/pass/maybe_unwritten.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/mlu/compiler/pass/markers.h"
#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

using llvm::Function;
using llvm::Instruction;
using llvm::Value;

constexpr llvm::StringLiteral written_attribute = "presil.written";

bool is_in_constants(const Value& address) {
  return llvm::all_of(objects_at(address),
                      [](const Value* object) { return is_constant(*object); });
}

void assume_written(Function& function) {
  const llvm::Attribute written = llvm::Attribute::get(function.getContext(), written_attribute);
  function.addFnAttr(written);
  for (llvm::Argument& parameter : function.args()) parameter.addAttr(written);
}

// Takes back what the function's code contradicts, and lists the functions that this bears on.
void revise(Function& function, llvm::SetVector<Function*>& affected) {
  const MaybeUnwritten unwritten(function);
  for (Instruction& instruction : llvm::instructions(function)) {
    const auto* const exit = llvm::dyn_cast<llvm::ReturnInst>(&instruction);
    if (exit != nullptr && unwritten.has(exit->getReturnValue()) && returns_written(function)) {
      function.removeFnAttr(written_attribute);
      for (llvm::User* user : function.users()) {
        if (auto* call = llvm::dyn_cast<llvm::CallBase>(user)) affected.insert(call->getFunction());
      }
    }
    const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    Function* const callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || callee->isDeclaration()) continue;
    for (const llvm::Argument& parameter : callee->args()) {
      const unsigned index = parameter.getArgNo();
      if (!unwritten.has(call->getArgOperand(index))) continue;
      if (!callee->getAttributes().hasParamAttr(index, written_attribute)) continue;
      callee->removeParamAttr(index, written_attribute);
      affected.insert(callee);
    }
  }
}

}  // namespace

MaybeUnwritten::MaybeUnwritten(Function& function) : private_locals_(function) {
  for (Instruction& instruction : llvm::instructions(function)) {
    for (const PlainAccess& access : accesses_of(instruction)) {
      const Value* const local = private_locals_.at(access.address);
      if (local != nullptr && !access.is_store()) readers_[local].push_back(&instruction);
    }
  }
  for (llvm::Argument& parameter : function.args()) {
    if (!is_local(parameter)) {
      if (!is_always_written(parameter)) add(&parameter);
    } else if (!function.hasFnAttribute(kernel_attribute)) {
      add_contents(private_locals_.at(&parameter));
    }
  }
  for (Instruction& instruction : llvm::instructions(function)) start_from(instruction);
  while (!pending_.empty()) {
    Value* const value = pending_.back();
    pending_.pop_back();
    for (llvm::User* user : value->users()) pass_to(*llvm::cast<Instruction>(user));
  }
}

void MaybeUnwritten::start_from(Instruction& instruction) {
  for (const PlainAccess& access : accesses_of(instruction)) {
    const bool reads = !access.is_store() || access.use == mlu::PlainUse::update;
    if (!reads || access.use == mlu::PlainUse::library_load) continue;
    if (private_locals_.at(access.address) == nullptr && !is_in_constants(*access.address)) {
      read_by(instruction);
    }
  }
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr) return;
  const Function* const callee = call->getCalledFunction();
  const bool may_return_junk =
      calls_device_code(*call) && (callee == nullptr || !returns_written(*callee));
  if (may_return_junk || marker_of(*call) == Marker::junk || builtin_called_by(*call) != nullptr) {
    add(&instruction);
  }
}

// An operand of `user` may be unwritten. What is loaded through such an address does not count,
// since the address itself is reported.
void MaybeUnwritten::pass_to(Instruction& user) {
  for (const PlainAccess& access : accesses_of(user)) {
    if (access.use != mlu::PlainUse::copy_to && has(access.data)) {
      add_contents(private_locals_.at(access.address));
    }
  }
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&user);
  if (call != nullptr && calls_device_code(*call)) return;
  if (llvm::isa<llvm::LoadInst, llvm::AllocaInst>(user) || marker_of(user) == Marker::written)
    return;
  add(&user);
}

void MaybeUnwritten::add(Value* value) {
  if (!value->getType()->isVoidTy() && values_.insert(value).second) pending_.push_back(value);
}

void MaybeUnwritten::add_contents(const Value* local) {
  if (local == nullptr || !locals_.insert(local).second) return;
  for (Instruction* reader : readers_.lookup(local)) read_by(*reader);
}

void MaybeUnwritten::read_by(Instruction& reader) {
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&reader)) {
    add_contents(private_locals_.at(copy->getRawDest()));
  } else {
    add(&reader);
  }
}

// It starts from the hope that all are written, for each function whose callers are all known.
void find_written_parameters(llvm::Module& module) {
  llvm::SetVector<Function*> pending;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    pending.insert(&function);
    if (function.hasLocalLinkage() && !function.hasAddressTaken()) assume_written(function);
  }
  while (!pending.empty()) revise(*pending.pop_back_val(), pending);
}

// A kernel's arguments come from the host.
bool is_always_written(const llvm::Argument& parameter) {
  const Function& function = *parameter.getParent();
  return function.hasFnAttribute(kernel_attribute) ||
         function.getAttributes().hasParamAttr(parameter.getArgNo(), written_attribute);
}

bool returns_written(const Function& function) {
  return function.hasFnAttribute(written_attribute);
}

bool calls_device_code(const llvm::CallBase& call) {
  const Function* const callee = call.getCalledFunction();
  if (callee == nullptr) return !call.isInlineAsm();
  return !callee->isDeclaration() || callee->hasFnAttribute(linked_attribute);
}

}  // namespace presil::cc
