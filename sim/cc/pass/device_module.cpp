// The two ends of a launch: the host's stub, which packs a kernel's arguments, and the device's
// entries, which unpack them; and the mlu::Module that describes the device side.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "models/mlu/isa/builtin.h"
#include "sim/cc/pass/program.h"

namespace presil::cc {
namespace {

using llvm::Constant;
using llvm::Function;
using llvm::GlobalValue;

// Before any constructor of the program, and so after its destructors.
constexpr int registration_priority = 101;

llvm::StructType* packed_arguments(const Function& kernel) {
  std::vector<llvm::Type*> fields;
  for (const llvm::Argument& argument : kernel.args()) {
    fields.push_back(argument.hasByValAttr() ? argument.getParamByValType() : argument.getType());
  }
  return llvm::StructType::get(kernel.getContext(), fields);
}

std::uint64_t size_of(const llvm::Module& module, llvm::Type* type) {
  return module.getDataLayout().getTypeAllocSize(type);
}

Function* new_procedure(llvm::Module& module, llvm::ArrayRef<llvm::Type*> parameters,
                        const char* name) {
  Function* const function = Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(module.getContext()), parameters, false),
      GlobalValue::InternalLinkage, name, module);
  llvm::BasicBlock::Create(module.getContext(), "", function);
  return function;
}

// Tells cnrt where each argument goes, for a launch by the kernel's address.
void describe_stub(Function& kernel, Constant* key, llvm::StructType* layout) {
  llvm::Module& module = *kernel.getParent();
  const llvm::DataLayout& sizes = module.getDataLayout();
  std::vector<std::uint32_t> places;
  for (unsigned i = 0; i < layout->getNumElements(); ++i) {
    places.push_back(sizes.getStructLayout(layout)->getElementOffset(i));
    places.push_back(sizes.getTypeStoreSize(layout->getElementType(i)));
  }
  Constant* const table = llvm::ConstantDataArray::get(module.getContext(), places);
  Function* const constructor = new_procedure(module, {}, "presil.describe");
  llvm::IRBuilder<> at(&constructor->getEntryBlock());
  at.CreateCall(
      module.getOrInsertFunction("presil_mlu_describe", at.getVoidTy(), at.getPtrTy(),
                                 at.getPtrTy(), at.getInt32Ty(), at.getPtrTy(), at.getInt32Ty()),
      {&kernel, key, at.getInt32(size_of(module, layout)),
       new llvm::GlobalVariable(module, table->getType(), true, GlobalValue::PrivateLinkage, table),
       at.getInt32(layout->getNumElements())});
  at.CreateRetVoid();
  llvm::appendToGlobalCtors(module, constructor, registration_priority);
}

void make_stub(Function& kernel, const Target& target) {
  llvm::Module& module = *kernel.getParent();
  const GlobalValue::LinkageTypes linkage = kernel.getLinkage();
  kernel.deleteBody();
  kernel.setLinkage(linkage);
  llvm::IRBuilder<> at(llvm::BasicBlock::Create(module.getContext(), "", &kernel));
  llvm::StructType* const layout = packed_arguments(kernel);
  llvm::Value* const packed = at.CreateAlloca(layout);
  for (llvm::Argument& argument : kernel.args()) {
    llvm::Value* const field = at.CreateStructGEP(layout, packed, argument.getArgNo());
    if (argument.hasByValAttr()) {
      at.CreateMemCpy(field, {}, &argument, {}, size_of(module, argument.getParamByValType()));
    } else {
      at.CreateStore(&argument, field);
    }
  }
  Constant* const key = at.CreateGlobalString(target.unit + ":" + kernel.getName().str());
  describe_stub(kernel, key, layout);
  at.CreateCall(module.getOrInsertFunction("presil_mlu_stage", at.getVoidTy(), at.getPtrTy(),
                                           at.getPtrTy(), at.getInt64Ty()),
                {key, packed, at.getInt64(size_of(module, layout))});
  at.CreateRetVoid();
}

Function* make_entry(Function& kernel) {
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
  at.CreateCall(&kernel, arguments)
      ->setAttributes(kernel.getAttributes().removeFnAttributes(at.getContext()));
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

std::map<const Function*, Function*> make_checked_copies(const std::vector<Function*>& functions) {
  std::map<const Function*, Function*> copies;
  for (Function* function : functions) {
    copies[function] = Function::Create(function->getFunctionType(), function->getLinkage(),
                                        function->getName() + ".checked", function->getParent());
    copies[function]->copyAttributesFrom(function);
  }
  for (Function* function : functions) {
    if (function->isDeclaration()) continue;
    Function& copy = *copies[function];
    llvm::ValueToValueMapTy mapping;
    for (GlobalValue* named : references_of(*function)) {
      const auto found = copies.find(llvm::dyn_cast<Function>(named));
      if (found != copies.end()) mapping[named] = found->second;
    }
    for (llvm::Argument& argument : function->args())
      mapping[&argument] = copy.getArg(argument.getArgNo());
    llvm::SmallVector<llvm::ReturnInst*> returns;
    llvm::CloneFunctionInto(&copy, function, mapping, llvm::CloneFunctionChangeType::GlobalChanges,
                            returns);
    check_accesses(copy);
  }
  return copies;
}

const mlu::Builtin* builtin_called_by(const llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || call->getCalledOperand()->getName() != "presil_mlu_call") return nullptr;
  return &mlu::builtins().at(llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue());
}

// After simplification, so that a call which no instantiation reaches is no error.
void refuse_missing_builtins(const Function& function, const mlu::Chip& chip) {
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const mlu::Builtin* const builtin = builtin_called_by(instruction);
    if (builtin == nullptr || builtin->since <= chip.arch) continue;
    const bool by_type =
        builtin->since != builtin->family->since && builtin->family->types.size() > 1;
    fail(position_of(instruction),
         chip.name + " has no " + builtin->name +
             (by_type ? " of " + std::string(name_of(builtin->type)) : "") +
             "; it needs __BANG_ARCH__ >= " + std::to_string(builtin->since));
  }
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

Function* calling(llvm::Module& module, const char* callee, Constant* argument) {
  Function* const function = new_procedure(module, {}, "presil.registration");
  llvm::IRBuilder<> at(&function->getEntryBlock());
  at.CreateCall(module.getOrInsertFunction(callee, at.getVoidTy(), at.getPtrTy()), argument);
  at.CreateRetVoid();
  return function;
}

}  // namespace

void make_host_stubs(llvm::Module& module, const Target& target) {
  const Marks marks = take_marks(module);
  for (llvm::GlobalObject* value :
       llvm::to_vector(llvm::make_pointer_range(module.global_objects()))) {
    if (value->isDeclaration() || !marks.contains(value)) continue;
    auto* const function = llvm::dyn_cast<Function>(value);
    if (function != nullptr && marks.has(function, "kernel")) {
      if (!function->getReturnType()->isVoidTy() || function->isVarArg()) {
        fail(position_of(marks.at(function)), "a kernel returns void, and has no '...' parameter");
      }
      make_stub(*function, target);
    } else if (!marks.has(value, "host")) {
      // It goes unless the host uses it too.
      value->setComdat(nullptr);
      value->setLinkage(GlobalValue::InternalLinkage);
    }
  }
}

void finish_device_module(llvm::Module& module, const Target& target, const Program& program) {
  std::vector<Constant*> constants;
  for (llvm::GlobalVariable& global : module.globals()) {
    if (!global.isConstant() || !global.hasInitializer()) continue;
    constants.push_back(
        Description(module).add(&global).number(size_of(module, global.getValueType())).done());
  }
  std::vector<Function*> functions;
  for (Function& function : module) {
    if (function.isDeclaration() && !program.linked_functions.contains(function.getName().str()))
      continue;
    functions.push_back(&function);
    forget_effects(function);
    refuse_missing_builtins(function, target.chip);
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
  const std::map<const Function*, Function*> checked = make_checked_copies(functions);
  std::vector<Constant*> kernels;
  for (const KernelInfo& info : program.kernels) {
    Function& kernel = *module.getFunction(info.symbol);
    std::set<const GlobalValue*> seen;
    const bool has_async = reaches_async(kernel, program, seen);
    Description description(module);
    description.text(target.unit + ":" + info.symbol).text(info.name);
    description.add(make_entry(kernel)).add(make_entry(*checked.at(&kernel)));
    description.number(size_of(module, packed_arguments(kernel)));
    for (const std::uint64_t bytes : info.footprint) description.number(bytes);
    description.number(has_async ? 1 : 0);
    kernels.push_back(description.array(chosen(info.variables)).done());
  }

  Description whole(module);
  whole.number(mlu::abi_fingerprint()).number(target.chip.arch).array(kernels);
  whole.array(chosen(program.exported_variables)).array(constants);
  Constant* const described = private_constant(module, whole.done());
  llvm::appendToGlobalCtors(module, calling(module, "presil_mlu_register", described),
                            registration_priority);
  llvm::appendToGlobalDtors(module, calling(module, "presil_mlu_unregister", described),
                            registration_priority);
  if (llvm::verifyModule(module, &llvm::errs()))
    fail(module.getName().str(), "presil made invalid IR");
}

}  // namespace presil::cc
