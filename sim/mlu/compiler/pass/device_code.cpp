// Keeps what kernels can reach, refuses what only a host has, and lowers inline assembly.
#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include <algorithm>

#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

using llvm::GlobalValue;

// C library functions that the simulator provides for kernels.
const std::map<llvm::StringRef, llvm::StringRef> replaced{
    {"printf", "presil_mlu_printf"},   {"puts", "presil_mlu_puts"},
    {"putchar", "presil_mlu_putchar"}, {"__assert_fail", "presil_mlu_assert"},
    {"abort", "presil_mlu_abort"},     {"gettimeofday", "presil_mlu_time"},
    {"exit", "presil_mlu_exit"}};

// Those that run as they are, besides all of libm.
const std::set<llvm::StringRef> pure{"abs",
                                     "labs",
                                     "llabs",
                                     "memcmp",
                                     "memcpy",
                                     "memmove",
                                     "memset",
                                     "strlen",
                                     "strcmp",
                                     "strncmp",
                                     "__cxa_pure_virtual",
                                     "__mulsc3",
                                     "__muldc3",
                                     "__divsc3",
                                     "__divdc3"};

// Host code is whatever the compiler's own process has: the C and C++ libraries.
enum class Provider { simulator, maths, host, other_file };
Provider provider_of(llvm::StringRef name) {
  if (name.starts_with("cnrt") || name == "presil_mlu_launch") return Provider::host;
  if (name.starts_with("presil_mlu_") || name == "__printf_alloc_generic")
    return Provider::simulator;
  if (pure.contains(name)) return Provider::maths;
  const std::string symbol = name.str();
  Dl_info library{};
  if (dladdr(dlsym(dlopen(LIBM_SO, RTLD_LAZY), symbol.c_str()), &library) != 0) {
    return llvm::StringRef(library.dli_fname).ends_with(LIBM_SO) ? Provider::maths : Provider::host;
  }
  const bool in_cxx = dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), symbol.c_str()) != nullptr;
  return in_cxx ? Provider::host : Provider::other_file;
}

// With -fno-builtin, clang leaves these as calls of the C library.
void use_intrinsic_for_block(llvm::CallBase& call) {
  const llvm::StringRef name = call.getCalledOperand()->getName();
  if (name != "memcpy" && name != "memmove" && name != "memset") return;
  llvm::IRBuilder<> at(&call);
  llvm::Value* const to = call.getArgOperand(0);
  llvm::Value* const bytes = call.getArgOperand(2);
  if (name == "memset") {
    at.CreateMemSet(to, at.CreateTrunc(call.getArgOperand(1), at.getInt8Ty()), bytes, {});
  } else {
    at.CreateMemMove(to, {}, call.getArgOperand(1), {}, bytes);
  }
  call.replaceAllUsesWith(to);
  call.eraseFromParent();
}

// A device has no exceptions, so nothing that would handle one is needed.
void prepare(llvm::Function& function, Program& program) {
  for (llvm::BasicBlock& block : function) {
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(block.getTerminator())) {
      llvm::changeToCall(invoke);
    }
  }
  llvm::removeUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
  function.setDoesNotThrow();
  // No sanitizer runs. This keeps the optimiser from loading what the source does not.
  function.addFnAttr(llvm::Attribute::SanitizeThread);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr) continue;
    // Calls that the optimiser merged would have no line for a finding to name.
    if (call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic) call->setCannotMerge();
    if (call->isInlineAsm()) {
      lower_asm(*call, program);
    } else {
      use_intrinsic_for_block(*call);
    }
  }
}

// Where `user` names `value`.
std::string position_of_use(const llvm::Value& value, const GlobalValue& user) {
  for (const llvm::User* each : value.users()) {
    const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(each);
    if (instruction != nullptr && instruction->getFunction() == &user)
      return position_of(*instruction);
    if (llvm::isa<llvm::ConstantExpr>(each)) return position_of_use(*each, user);
  }
  return "in " + readable_name(user);
}

class Selection {
 public:
  Selection(llvm::Module& module, const Target& target)
      : module_(module), target_(target), marks_(take_marks(module)) {}

  Program run() {
    for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module_.aliases())) {
      alias.replaceAllUsesWith(alias.getAliasee());
      alias.eraseFromParent();
    }
    declare_variables(module_, marks_, program_);
    for (llvm::Function& function : module_) {
      if (is_kernel(function) || is_exported(function)) reached_.insert(&function);
    }
    // The list grows as it is walked.
    for (std::size_t next = 0; next < reached_.size();) visit(*reached_[next++]);
    remove_the_rest();
    set_linkages();
    measure_kernels(module_, marks_, target_, program_);
    return std::move(program_);
  }

 private:
  [[nodiscard]] bool is_kernel(const llvm::Function& function) const {
    return !function.isDeclaration() && marks_.has(&function, "kernel");
  }
  [[nodiscard]] bool is_exported(const llvm::Function& function) const {
    return !function.isDeclarationForLinker() && !function.isDiscardableIfUnused() &&
           !is_kernel(function) && (target_.exports_all || marks_.has(&function, "device"));
  }

  void visit(GlobalValue& user) {
    if (auto* function = llvm::dyn_cast<llvm::Function>(&user)) {
      if (function->hasAvailableExternallyLinkage() && replaced.contains(function->getName())) {
        function->deleteBody();
      }
      if (!function->isDeclaration()) prepare(*function, program_);
    }
    for (GlobalValue* value : references_of(user)) {
      if (reached_.insert(value)) admit(*value, user);
    }
    for (const VariableInfo& variable : program_.variables) {
      if (variable.symbol == user.getName() && !variable.initial.empty()) {
        reached_.insert(module_.getNamedValue(variable.initial));
      }
    }
  }

  void admit(const GlobalValue& value, const GlobalValue& user) const {
    const llvm::StringRef name = value.getName();
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value)) {
      const bool is_type_information = name.starts_with("_ZT");
      if (name.starts_with("presil.") || is_type_information) return;
      if (variable->isConstant() && variable->hasInitializer()) return;
      fail(position_of_use(value, user),
           "device code uses the host variable '" + readable_name(value) +
               "'; pass it as an argument, make it constexpr, or define it in this file with "
               "__mlu_device__ or __nram__");
    }
    if (value.isDeclaration() && !llvm::cast<llvm::Function>(value).isIntrinsic() &&
        !replaced.contains(name) && !marks_.has(&value, "device") &&
        provider_of(name) == Provider::host) {
      fail(position_of_use(value, user),
           name == "presil_mlu_launch"
               ? "device code cannot launch a kernel"
               : "device code calls the host function '" + readable_name(value) + "'");
    }
  }

  void remove_the_rest() {
    std::vector<GlobalValue*> rest;
    for (llvm::GlobalObject& value : module_.global_objects()) {
      value.setComdat(nullptr);
      if (reached_.contains(&value)) continue;
      rest.push_back(&value);
      if (auto* function = llvm::dyn_cast<llvm::Function>(&value)) function->dropAllReferences();
      if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&value))
        variable->dropAllReferences();
    }
    for (GlobalValue* value : rest) {
      value->removeDeadConstantUsers();
      value->eraseFromParent();
    }
    module_.getComdatSymbolTable().clear();
    module_.setModuleInlineAsm("");
  }

  // The host side has symbols of the same names, so these become local or get a suffix.
  void set_linkages() {
    for (llvm::GlobalVariable& variable : module_.globals()) {
      if (!variable.isDeclaration() && !variable.getName().starts_with("presil.")) {
        variable.setLinkage(GlobalValue::InternalLinkage);
      }
    }
    for (llvm::Function& function : llvm::make_early_inc_range(module_)) {
      if (function.isIntrinsic()) continue;
      const std::string name = function.getName().str();
      if (marks_.has(&function, "builtin")) function.addFnAttr(builtin_attribute);
      if (is_kernel(function)) {
        function.addFnAttr(kernel_attribute);
        program_.kernels.push_back({name, readable_name(function)});
        function.setLinkage(GlobalValue::ExternalLinkage);  // until it is optimised
      } else if (function.isDeclaration() && replaced.contains(name)) {
        function.replaceAllUsesWith(
            module_.getOrInsertFunction(replaced.at(name), function.getFunctionType()).getCallee());
        function.eraseFromParent();
      } else if (function.isDeclaration()
                     ? marks_.has(&function, "device") || provider_of(name) == Provider::other_file
                     : is_exported(function)) {
        function.setName(name + ".mtp_" + std::to_string(target_.chip.arch));
        function.addFnAttr(linked_attribute);
        program_.linked_functions.insert(function.getName().str());
      } else if (!function.isDeclaration()) {
        function.setLinkage(GlobalValue::InternalLinkage);
      }
    }
  }

  llvm::Module& module_;
  const Target& target_;
  Marks marks_;
  Program program_;
  llvm::SetVector<GlobalValue*> reached_;
};

}  // namespace

Program select_device_code(llvm::Module& module, const Target& target) {
  return Selection(module, target).run();
}

}  // namespace presil::cc
