// Variables in NRAM and the other device memories, and the built-in variables.
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

using llvm::GlobalValue;
using llvm::GlobalVariable;
using mlu::Space;

constexpr std::uint64_t alignment = 64;

std::optional<Space> space_of(const Marks& marks, const llvm::Value& value) {
  for (const auto& [tag, space] : {std::pair{"nram", Space::nram},
                                   {"wram", Space::wram},
                                   {"sram", Space::sram},
                                   {"ldram", Space::ldram},
                                   {"device", Space::gdram}}) {
    if (marks.has(&value, tag)) return space;
  }
  return std::nullopt;
}

// The source from the line of a variable's name on; empty if it cannot be read.
std::string source_at(const Mark& mark) {
  const auto file = llvm::MemoryBuffer::getFile(mark.file);
  llvm::StringRef text = file ? (*file)->getBuffer() : "";
  for (unsigned line = 1; line < mark.line; ++line) text = text.split('\n').second;
  return text.str();
}

// Whether the text after a variable's name ends its declarator with no initialiser.
bool ends_bare(llvm::StringRef text) {
  for (;;) {
    text = text.ltrim();
    if (!text.consume_front("__attribute__") && !text.starts_with("[")) {
      return text.starts_with(";") || text.starts_with(",");
    }
    text = text.ltrim();
    for (int depth = 0; !text.empty();) {
      depth += llvm::StringRef("[(").contains(text.front()) ? 1 : 0;
      depth -= llvm::StringRef("])").contains(text.front()) ? 1 : 0;
      text = text.drop_front();
      if (depth == 0) break;
    }
  }
}

// IR gives `= {0}` and no initialiser alike, so this looks at the declaration. In doubt it says
// yes, since a wrong no would give junk to a correct kernel. A macro or a class can hide one.
bool has_initialiser(const GlobalVariable& variable, const Mark& mark) {
  if (!variable.getInitializer()->isNullValue()) return true;
  const llvm::Type* element = variable.getValueType();
  while (element->isArrayTy()) element = element->getArrayElementType();
  if (element->isStructTy()) return true;

  const std::string qualified = readable_name(variable);
  const std::string name = qualified.substr(qualified.rfind(':') + 1);
  const std::string text = " " + source_at(mark) + " ";
  const llvm::StringRef source = text;
  const auto is_word = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  const std::size_t line_end = std::min(source.find('\n'), source.find("//"));
  bool bare = false;
  for (std::size_t at = source.find(name); at < line_end; at = source.find(name, at + 1)) {
    if (is_word(source[at - 1]) || is_word(source[at + name.size()])) continue;
    const llvm::StringRef before = source.take_front(at);
    bare = before.count('(') == before.count(')') && ends_bare(source.substr(at + name.size()));
    if (!bare) break;
  }
  return !bare;
}

GlobalVariable* declare(llvm::Module& module, llvm::Type* type, VariableInfo info,
                        Program& program) {
  info.symbol = "presil.variable." + std::to_string(program.variables.size());
  auto* const variable =
      new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage, nullptr, info.symbol);
  variable->setAlignment(llvm::Align(alignment));
  program.variables.push_back(std::move(info));
  return variable;
}

void declare_global(GlobalVariable& old, Space space, const Mark& mark, Program& program) {
  llvm::Module& module = *old.getParent();
  const std::string name = readable_name(old);
  for (const llvm::User* user : old.users()) {
    const auto* const instruction = llvm::dyn_cast<llvm::Instruction>(user);
    if (instruction != nullptr && instruction->getFunction()->getSection() == ".text.startup") {
      fail(position_of(mark),
           "the initialiser of the device variable '" + name + "' is not constant");
    }
  }
  VariableInfo info{"", name, module.getDataLayout().getTypeAllocSize(old.getValueType()), space};
  info.is_read_only = mark.tags.contains("const");
  GlobalVariable* const variable = declare(module, old.getValueType(), std::move(info), program);
  old.replaceAllUsesWith(variable);
  variable->copyMetadata(&old, 0);
  old.clearMetadata();
  if (!has_initialiser(old, mark)) return;
  old.setName("presil.initial");
  old.setConstant(true);
  old.setLinkage(GlobalValue::ExternalLinkage);  // until it is optimised
  program.variables.back().initial = old.getName();
}

void declare_local(llvm::AllocaInst& local, Space space, const Mark& mark, Program& program) {
  llvm::Module& module = *local.getModule();
  const std::string name = local.getName().str();
  if (!local.isStaticAlloca()) {
    fail(position_of(mark), "the size of a variable in device memory must be constant");
  }
  for (llvm::User* user : llvm::make_early_inc_range(local.users())) {
    auto* const marker = llvm::cast<llvm::Instruction>(user);
    if (marker->isLifetimeStartOrEnd()) marker->eraseFromParent();
  }
  VariableInfo info{"",    name, *local.getAllocationSize(module.getDataLayout()),
                    space, "",   local.getFunction()};
  local.replaceAllUsesWith(declare(module, local.getAllocatedType(), std::move(info), program));
  local.eraseFromParent();
}

bool is_variable(const GlobalValue* value) {
  return value->getName().starts_with("presil.variable.");
}

// For `float* both[] = {ping, pong}` clang copies from a constant, which cannot hold each core's
// own addresses. This stores them instead.
void expand_pointer_tables(llvm::Module& module) {
  for (GlobalVariable& table : module.globals()) {
    if (!table.isConstant() || !table.hasPrivateLinkage() ||
        std::ranges::none_of(references_of(table), is_variable)) {
      continue;
    }
    for (llvm::User* user : llvm::make_early_inc_range(table.users())) {
      if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(user)) {
        llvm::IRBuilder<>(copy).CreateStore(table.getInitializer(), copy->getDest());
        copy->eraseFromParent();
      }
    }
  }
}

// What a function needs, with all that it calls. Automatic variables of calls that follow each
// other share their space.
class Needs {
 public:
  explicit Needs(const Program& program) : program_(program) {}

  std::set<std::size_t> variables;

  mlu::Footprint automatic(const GlobalValue& value) {
    if (const auto [known, fresh] = deepest_.try_emplace(&value); !fresh) return known->second;
    mlu::Footprint own{};
    mlu::Footprint below{};
    for (const GlobalValue* named : references_of(value)) {
      if (!is_variable(named)) {
        std::ranges::transform(below, automatic(*named), below.begin(), std::ranges::max);
        continue;
      }
      if (!llvm::isa<llvm::Function>(value)) {
        fail("in " + readable_name(value), "the address of an on-chip variable is not a constant");
      }
      const auto info =
          std::ranges::find(program_.variables, named->getName(), &VariableInfo::symbol);
      variables.insert(info - program_.variables.begin());
      if (info->owner == &value) add(own, *info);
    }
    std::ranges::transform(own, below, own.begin(), std::plus());
    return deepest_[&value] = own;
  }

  static void add(mlu::Footprint& footprint, const VariableInfo& variable) {
    if (!variable.counts_in_footprint ||
        std::ranges::count(mlu::on_chip_spaces, variable.space) == 0)
      return;
    footprint.at(static_cast<std::size_t>(variable.space)) +=
        llvm::alignTo(variable.bytes, alignment);
  }

 private:
  const Program& program_;
  std::map<const GlobalValue*, mlu::Footprint> deepest_;
};

// Replaces a global, in each function that uses it, by what `make` builds at its entry.
void replace_per_function(GlobalVariable* global,
                          llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)> make) {
  if (global == nullptr) return;
  llvm::convertUsersOfConstantsToInstructions(global);
  std::map<llvm::Function*, llvm::Value*> made;
  for (llvm::Use& use : llvm::make_early_inc_range(global->uses())) {
    auto* const user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (user == nullptr) fail("error", "the address of an on-chip variable is not a constant");
    llvm::Value*& value = made[user->getFunction()];
    if (value == nullptr) {
      llvm::IRBuilder<> at(&*user->getFunction()->getEntryBlock().getFirstInsertionPt());
      value = make(at);
    }
    use.set(value);
  }
  global->eraseFromParent();
}

void lower_identity(llvm::Module& module) {
  constexpr std::size_t count = sizeof(mlu::CoreState::identity) / sizeof(std::int32_t);
  const auto names = std::bit_cast<std::array<std::string_view, count>>(mlu::identity_names);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t offset = offsetof(mlu::CoreState, identity) + i * sizeof(std::int32_t);
    describe_identity(module, names.at(i), offset);
    // A copy on the stack, since its address may be taken.
    replace_per_function(
        module.getNamedGlobal("presil." + std::string(names.at(i))), [&](llvm::IRBuilder<>& at) {
          llvm::Value* const copy = at.CreateAlloca(at.getInt32Ty());
          own(at.CreateStore(CoreFields(at).load(at, at.getInt32Ty(), offset), copy));
          return copy;
        });
  }
}

}  // namespace

void declare_variables(llvm::Module& module, const Marks& marks, Program& program) {
  for (GlobalVariable* global : llvm::to_vector(llvm::make_pointer_range(module.globals()))) {
    const std::optional<Space> space = space_of(marks, *global);
    if (space && global->hasInitializer())
      declare_global(*global, *space, marks.at(global), program);
  }
  std::vector<llvm::AllocaInst*> locals;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* const local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (local != nullptr && space_of(marks, *local)) locals.push_back(local);
    }
  }
  for (llvm::AllocaInst* local : locals) {
    declare_local(*local, *space_of(marks, *local), marks.at(local), program);
  }
  expand_pointer_tables(module);
}

GlobalVariable* scratch_variable(llvm::Module& module, Program& program) {
  constexpr std::uint64_t bytes = 1 << 20;
  const auto known =
      std::ranges::find(program.variables, false, &VariableInfo::counts_in_footprint);
  if (known != program.variables.end()) return module.getNamedGlobal(known->symbol);
  return declare(module, llvm::ArrayType::get(llvm::Type::getInt8Ty(module.getContext()), bytes),
                 {"", "asm", bytes, Space::nram, "", nullptr, false}, program);
}

void measure_kernels(llvm::Module& module, const Marks& marks, const Target& target,
                     Program& program) {
  for (KernelInfo& kernel : program.kernels) {
    const llvm::Function* const function = module.getFunction(kernel.symbol);
    Needs needs(program);
    kernel.footprint = needs.automatic(*function);
    kernel.variables = needs.variables;
    std::string sizes;
    for (const std::size_t index : kernel.variables) {
      const VariableInfo& variable = program.variables[index];
      if (!variable.counts_in_footprint) continue;
      if (variable.owner == nullptr) Needs::add(kernel.footprint, variable);
      sizes += "\n  '" + variable.name + "' has " + std::to_string(variable.bytes) + " bytes of " +
               std::string(name_of(variable.space));
    }
    if (const std::string misfit = target.chip.misfit(kernel.footprint); !misfit.empty()) {
      fail(position_of(marks.at(function)),
           std::string("the kernel '").append(kernel.name).append("' ").append(misfit) + sizes);
    }
  }
  Needs exported(program);
  for (const std::string& name : program.linked_functions)
    exported.automatic(*module.getFunction(name));
  program.exported_variables = exported.variables;
}

std::vector<llvm::Constant*> lower_variables(llvm::Module& module, const Program& program) {
  lower_identity(module);
  llvm::IRBuilder<> types(module.getContext());
  llvm::Constant* const null = llvm::ConstantPointerNull::get(types.getPtrTy());
  std::vector<llvm::Constant*> descriptions;
  for (const VariableInfo& info : program.variables) {
    GlobalVariable* const initial = module.getNamedGlobal(info.initial);
    if (initial != nullptr) initial->setLinkage(GlobalValue::PrivateLinkage);
    GlobalVariable* const description = private_constant(
        module,
        llvm::ConstantStruct::getAnon({types.CreateGlobalString(info.name, "", 0, &module),
                                       types.getInt64(info.bytes),
                                       types.getInt64(static_cast<std::uint64_t>(info.space)),
                                       initial != nullptr ? initial : null, null,
                                       types.getInt64(info.is_read_only ? 1 : 0)}));
    description->setConstant(false);
    descriptions.push_back(description);

    GlobalVariable* const variable = module.getNamedGlobal(info.symbol);
    if (variable == nullptr) continue;
    const std::size_t index = info.space == Space::sram ? offsetof(mlu::CoreState, cluster_copy)
                                                        : offsetof(mlu::CoreState, own_copy);
    const auto address = [&](llvm::IRBuilder<>& at) -> llvm::Value* {
      llvm::Value* const copy = CoreFields(at).load(at, at.getInt64Ty(), index);
      llvm::Value* const copies =
          own(at.CreateLoad(at.getPtrTy(), at.CreateConstGEP1_64(at.getInt8Ty(), description,
                                                                 offsetof(mlu::Variable, copies))));
      return own(at.CreateLoad(at.getPtrTy(), at.CreateGEP(at.getPtrTy(), copies, copy)));
    };
    describe_global(*variable, *description, index);
    describe_local(module, *variable, address);
    replace_per_function(variable, address);
  }
  return descriptions;
}

}  // namespace presil::cc
