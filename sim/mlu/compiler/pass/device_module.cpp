// The device's end of a launch: the entries that unpack a kernel's arguments, and the mlu::Module
// that describes them.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "models/mlu/isa/builtin.h"
#include "sim/mlu/compiler/pass/checked/checked.h"

namespace presil::cc {
namespace {

using llvm::Constant;
using llvm::Function;
using llvm::GlobalValue;

// `callee` is the kernel or its checked copy.
Function* make_entry(Function& kernel, Function& callee) {
  llvm::Module& module = *kernel.getParent();
  Function* const entry =
      new_procedure(module, llvm::PointerType::get(module.getContext(), 0), "presil.entry");
  entry->addFnAttrs(llvm::AttrBuilder(module.getContext(), kernel.getAttributes().getFnAttrs()));
  entry->addFnAttr("disable-tail-calls", "true");  // the simulator counts on its frame
  llvm::IRBuilder<> at(&entry->getEntryBlock());
  llvm::StructType* const layout = packed_arguments(kernel);
  std::vector<llvm::Value*> arguments;
  for (const llvm::Argument& argument : kernel.args()) {
    llvm::Value* const field = at.CreateStructGEP(layout, entry->getArg(0), argument.getArgNo());
    if (!argument.hasByValAttr()) {
      arguments.push_back(at.CreateAlignedLoad(argument.getType(), field, llvm::Align(1)));
      continue;
    }
    llvm::AllocaInst* const aligned = at.CreateAlloca(argument.getParamByValType());
    aligned->setAlignment(std::max(aligned->getAlign(), argument.getParamAlign().valueOrOne()));
    at.CreateMemCpy(aligned, {}, field, {}, size_of(module, argument.getParamByValType()));
    arguments.push_back(aligned);
  }
  at.CreateCall(&callee, arguments)
      ->setAttributes(callee.getAttributes().removeFnAttributes(at.getContext()));
  at.CreateRetVoid();
  return entry;
}

// What the optimiser has inferred no longer holds once a function counts its work.
void forget_effects(Function& function) {
  for (const auto kind :
       {llvm::Attribute::Memory, llvm::Attribute::Speculatable, llvm::Attribute::NoSync,
        llvm::Attribute::WillReturn, llvm::Attribute::SanitizeThread}) {
    function.removeFnAttr(kind);
    for (llvm::User* user : function.users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(user)) call->removeFnAttr(kind);
    }
  }
}

// After simplification, so that a call which no instantiation reaches is no error.
void refuse_missing_builtins(const llvm::Module& module, const mlu::Chip& chip) {
  std::set<std::string> errors;
  for (const Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const mlu::Builtin* const builtin = builtin_called_by(instruction);
      if (builtin == nullptr || builtin->since <= chip.arch) continue;
      const bool by_type = std::ranges::any_of(mlu::builtins(), [&](const mlu::Builtin& other) {
        return other.name == builtin->name && other.type != builtin->type &&
               other.since <= chip.arch;
      });
      const std::string position = position_of(instruction);
      const std::string message = chip.name + " has no " + builtin->name +
                                  (by_type ? " of " + std::string(name_of(builtin->type)) : "") +
                                  "; it needs __BANG_ARCH__ >= " + std::to_string(builtin->since);
      if (errors.insert(position + message).second) complain(position, message);
    }
  }
  if (!errors.empty()) std::_Exit(1);
}

// A function of another file may call anything.
bool reaches_async(const GlobalValue& value, const Program& program,
                   std::set<const GlobalValue*>& seen) {
  if (!seen.insert(&value).second) return false;
  if (value.isDeclaration()) return program.linked_functions.contains(value.getName().str());
  if (const auto* function = llvm::dyn_cast<Function>(&value)) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      const mlu::Builtin* const builtin = builtin_called_by(instruction);
      if (builtin != nullptr && builtin->is_async) return true;
    }
  }
  return llvm::any_of(references_of(value), [&](const GlobalValue* named) {
    return reaches_async(*named, program, seen);
  });
}

// Builds the structures of kernel_abi.h, whose members all take 8 bytes.
class Description {
 public:
  explicit Description(llvm::Module& module) : module_(module) {}

  Description& number(std::uint64_t value) {
    return add(llvm::ConstantInt::get(llvm::Type::getInt64Ty(module_.getContext()), value));
  }
  Description& text(const std::string& value) {
    return add(
        private_constant(module_, llvm::ConstantDataArray::getString(module_.getContext(), value)));
  }
  Description& add(Constant* value) {
    members_.push_back(value);
    return *this;
  }
  // A pointer to the elements, and their count.
  Description& array(const std::vector<Constant*>& elements) {
    return add(private_constant(module_,
                                llvm::ConstantStruct::getAnon(module_.getContext(), elements)))
        .number(elements.size());
  }
  [[nodiscard]] Constant* done() const { return llvm::ConstantStruct::getAnon(members_); }

 private:
  llvm::Module& module_;
  std::vector<Constant*> members_;
};

// Without it, an overrun through a pointer would read the next constant with no finding.
void add_margin(llvm::GlobalVariable& constant) {
  const bool is_text = constant.getName().starts_with(".");
  if (is_text || constant.getName().starts_with("presil.")) return;
  llvm::Type* const byte = llvm::Type::getInt8Ty(constant.getContext());
  Constant* const value = llvm::ConstantStruct::getAnon(
      {constant.getInitializer(),
       Constant::getNullValue(llvm::ArrayType::get(byte, mlu::constant_margin_bytes))});
  llvm::GlobalVariable* const padded = private_constant(*constant.getParent(), value);
  padded->copyAttributesFrom(&constant);
  padded->setLinkage(constant.getLinkage());
  padded->copyMetadata(&constant, 0);
  padded->takeName(&constant);
  constant.replaceAllUsesWith(padded);
  constant.eraseFromParent();
}

Function* calling(llvm::Module& module, const char* callee, Constant* argument) {
  Function* const function = new_procedure(module, {}, "presil.registration");
  llvm::IRBuilder<> at(&function->getEntryBlock());
  at.CreateCall(module.getOrInsertFunction(callee, at.getVoidTy(), at.getPtrTy()), argument);
  at.CreateRetVoid();
  return function;
}

}  // namespace

void finish_device_module(llvm::Module& module, const Target& target, const Program& program) {
  refuse_missing_builtins(module, target.chip);
  std::vector<llvm::GlobalVariable*> constant_globals;
  std::vector<Constant*> constants;
  for (llvm::GlobalVariable& global : module.globals()) {
    if (!global.isConstant() || !global.hasInitializer()) continue;
    constant_globals.push_back(&global);
    constants.push_back(
        Description(module).add(&global).number(size_of(module, global.getValueType())).done());
  }
  std::vector<Function*> functions;
  for (Function& function : module) {
    if (function.isDeclaration() && !program.linked_functions.contains(function.getName().str()))
      continue;
    functions.push_back(&function);
    forget_effects(function);
  }
  for (Function* function : functions) {
    if (!function->isDeclaration()) count_work(*function, program);
  }
  const std::vector<Constant*> variables = lower_variables(module, program);
  const auto chosen = [&](const std::set<std::size_t>& indices) {
    std::vector<Constant*> result;
    result.reserve(indices.size());
    for (const std::size_t index : indices) result.push_back(variables[index]);
    return result;
  };

  for (const KernelInfo& info : program.kernels) {
    module.getFunction(info.symbol)->setLinkage(GlobalValue::InternalLinkage);
  }
  find_written_parameters(module);
  const std::map<const Function*, Function*> checked = make_checked_copies(functions);
  std::vector<Constant*> kernels;
  for (const KernelInfo& info : program.kernels) {
    Function& kernel = *module.getFunction(info.symbol);
    std::set<const GlobalValue*> seen;
    const bool has_async = reaches_async(kernel, program, seen);
    Description description(module);
    description.text(target.unit + ":" + info.symbol).text(info.name);
    description.add(make_entry(kernel, kernel)).add(make_entry(kernel, *checked.at(&kernel)));
    description.number(size_of(module, packed_arguments(kernel)));
    for (const std::uint64_t bytes : info.footprint) description.number(bytes);
    description.number(has_async ? 1 : 0);
    description.array(chosen(info.variables)).number(target.wide_wram ? 1 : 0);
    kernels.push_back(description.done());
    if (target.has_stubs) add_stub_beside(kernel, target);
  }

  Description whole(module);
  whole.number(mlu::abi_fingerprint()).number(target.chip.arch).array(kernels);
  whole.array(chosen(program.exported_variables)).array(constants);
  Constant* const described = private_constant(module, whole.done());
  llvm::appendToGlobalCtors(module, calling(module, "presil_mlu_register", described),
                            registration_priority);
  llvm::appendToGlobalDtors(module, calling(module, "presil_mlu_unregister", described),
                            registration_priority);
  for (llvm::GlobalVariable* constant : constant_globals) add_margin(*constant);
  if (llvm::verifyModule(module, &llvm::errs()))
    fail(module.getName().str(), "presil made invalid IR");
}

}  // namespace presil::cc
