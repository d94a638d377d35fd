// Reads the attributes of bang.h, and the other facts about IR that several steps need.
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/raw_ostream.h>

#include <cstdlib>

#include "models/mlu/isa/builtin.h"
#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

// An annotation's operands are the value, the text, the file and the line.
bool add_mark(Marks& marks, const llvm::User& annotation) {
  llvm::StringRef tag;
  llvm::StringRef file;
  llvm::getConstantStringInfo(annotation.getOperand(1), tag);
  llvm::getConstantStringInfo(annotation.getOperand(2), file);
  if (!tag.consume_front("presil.")) return false;
  Mark& mark = marks[annotation.getOperand(0)->stripPointerCasts()];
  mark.tags.insert(tag.str());
  mark.file = file;
  mark.line = llvm::cast<llvm::ConstantInt>(annotation.getOperand(3))->getZExtValue();
  return true;
}

void collect(const llvm::Value* value, llvm::SetVector<llvm::GlobalValue*>& found) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(value)) {
    found.insert(const_cast<llvm::GlobalValue*>(global));
  } else if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(value)) {
    for (const llvm::Value* part : llvm::cast<llvm::User>(value)->operands()) collect(part, found);
  }
}

}  // namespace

Marks take_marks(llvm::Module& module) {
  Marks marks;
  if (llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global.annotations")) {
    for (const llvm::Value* entry : list->getInitializer()->operands()) {
      add_mark(marks, *llvm::cast<llvm::User>(entry));
    }
    list->eraseFromParent();
  }
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::var_annotation) continue;
    for (llvm::User* call : llvm::make_early_inc_range(function.users())) {
      if (add_mark(marks, *call)) llvm::cast<llvm::Instruction>(call)->eraseFromParent();
    }
  }
  return marks;
}

std::string readable_name(const llvm::Value& value) {
  std::string symbol = value.getName().str();
  llvm::ItaniumPartialDemangler demangler;
  // The demangler would take a plain name such as `a` for the code of a type.
  // It does not know bfloat16 either, so char32_t stands in.
  const std::string known = llvm::join(llvm::split(symbol, "DF16b"), "Di");
  if (!symbol.starts_with("_Z") || demangler.partialDemangle(known.c_str())) return symbol;
  const std::unique_ptr<char, decltype(&std::free)> name(
      demangler.isFunction() ? demangler.getFunctionName(nullptr, nullptr)
                             : demangler.finishDemangle(nullptr, nullptr),
      std::free);
  return known == symbol ? name.get()
                         : llvm::join(llvm::split(name.get(), "char32_t"), "bfloat16_t");
}

std::string position_of(const llvm::Instruction& instruction) {
  const llvm::DebugLoc& at = instruction.getDebugLoc();
  if (!at) return "in " + readable_name(*instruction.getFunction());
  return (at->getFilename() + ":" + llvm::Twine(at.getLine()) + ":" + llvm::Twine(at.getCol()))
      .str();
}

std::string position_of(const Mark& mark) { return mark.file + ":" + std::to_string(mark.line); }

void complain(const std::string& position, const std::string& message) {
  llvm::errs() << position << ": error: " << message << "\n";
}

void fail(const std::string& position, const std::string& message) {
  complain(position, message);
  std::_Exit(1);
}

std::vector<llvm::GlobalValue*> references_of(const llvm::GlobalValue& value) {
  llvm::SetVector<llvm::GlobalValue*> found;
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&value)) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      for (const llvm::Value* operand : instruction.operands()) collect(operand, found);
    }
  } else {
    for (const llvm::Value* operand : value.operands()) collect(operand, found);
  }
  return {found.begin(), found.end()};
}

const mlu::Builtin* builtin_called_by(const llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || call->getCalledOperand()->getName() != "presil_mlu_call") return nullptr;
  return &mlu::builtins().at(llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue());
}

llvm::Instruction& start_after_allocas(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(entry)) {
    const auto* const local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (local != nullptr && local->isStaticAlloca() && local != &entry.front()) {
      instruction.moveBefore(&entry.front());
    }
  }
  return *entry.getFirstNonPHIOrDbgOrAlloca();
}

}  // namespace presil::cc
