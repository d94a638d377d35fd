// The host's end of a launch: the stub that packs a kernel's arguments.
#include <dlfcn.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

using llvm::Constant;
using llvm::Function;
using llvm::GlobalValue;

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

// Programs for cnrt 4 declare their kernels extern "C" on the host's side alone, and launch them by
// address. The name must not hide one of the C library's.
void add_c_name(Function& stub) {
  llvm::Module& module = *stub.getParent();
  llvm::StringRef name = stub.getName();
  std::size_t length = 0;
  if (stub.hasLocalLinkage() || module.getFunction("presil_mlu_launch") != nullptr ||
      !name.consume_front("_Z") || name.consumeInteger(10, length) ||
      name.substr(length).starts_with("I")) {
    return;
  }
  const std::string plain = name.take_front(length).str();
  if (module.getNamedValue(plain) == nullptr && dlsym(RTLD_DEFAULT, plain.c_str()) == nullptr) {
    llvm::GlobalAlias::create(GlobalValue::WeakAnyLinkage, plain, &stub);
  }
}

}  // namespace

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
      add_c_name(*function);
    } else if (!marks.has(value, "host")) {
      // It goes unless the host uses it too.
      value->setComdat(nullptr);
      value->setLinkage(GlobalValue::InternalLinkage);
    }
  }
}

void add_stub_beside(Function& kernel, const Target& target) {
  const std::string symbol = kernel.getName().str();
  kernel.setName(symbol + ".device");
  Function* const stub = Function::Create(kernel.getFunctionType(), GlobalValue::WeakAnyLinkage,
                                          symbol, kernel.getParent());
  stub->setAttributes(kernel.getAttributes().removeFnAttributes(kernel.getContext()));
  make_stub(*stub, target);
  add_c_name(*stub);
}

void refuse_task_variables(llvm::Module& module) {
  for (const llvm::GlobalVariable& variable : module.globals()) {
    llvm::StringRef name = variable.getName();
    if (!variable.isDeclaration() || !name.ltrim('\1').starts_with("presil.")) continue;
    for (const llvm::User* user : variable.users()) {
      const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(user);
      if (instruction == nullptr) continue;
      fail(position_of(*instruction), "host code uses '" + name.split('.').second.str() +
                                          "', which only a kernel has; if '" +
                                          readable_name(*instruction->getFunction()) +
                                          "' is for kernels, mark it __mlu_func__");
    }
  }
}

}  // namespace presil::cc
