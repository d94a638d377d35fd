// The steps that turn clang's IR of a BANG C file into its host side or its device side.
//
// Before optimisation, the device side keeps what kernels reach, turns on-chip variables into plain
// external ones, which the optimiser understands, and marks what the source does (source/). After
// simplification, and before loops are vectorised, it counts the scalar work, gives each core its
// own variables, copies every function with checks (checked/), and describes the result for the
// simulator.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "models/mlu/isa/chip.h"

namespace presil::mlu {
struct Builtin;
}

namespace presil::cc {

// Attributes of functions. A linked one is device code that another file defines or may call.
inline constexpr llvm::StringLiteral kernel_attribute = "presil.kernel";
inline constexpr llvm::StringLiteral builtin_attribute = "presil.builtin";
inline constexpr llvm::StringLiteral linked_attribute = "presil.linked";

struct Target {
  std::string unit;  // the same for all sides of one compilation
  mlu::Chip chip;
  bool exports_all = false;  // every external function is device code, as in a .hip file
  bool wide_wram = false;    // as in mlu::Kernel
  bool has_stubs = false;    // there is no host side, so the device side has the kernels' addresses
};

// marks.cpp: the attributes of bang.h, and errors.
struct Mark {
  std::set<std::string> tags;  // "kernel", "nram", ...
  std::string file;
  unsigned line = 0;
};
struct Marks : std::map<const llvm::Value*, Mark> {
  [[nodiscard]] bool has(const llvm::Value* value, const std::string& tag) const {
    const auto found = find(value);
    return found != end() && found->second.tags.contains(tag);
  }
};
// Removes them from the module. Those of local variables are keyed by their alloca.
Marks take_marks(llvm::Module& module);
std::string readable_name(const llvm::Value& value);
std::string position_of(const llvm::Instruction& instruction);
std::string position_of(const Mark& mark);
void complain(const std::string& position, const std::string& message);
[[noreturn]] void fail(const std::string& position, const std::string& message);

// Symbols are kept by name, since the optimiser may delete or replace them.
struct VariableInfo {
  std::string symbol;
  std::string name;
  std::uint64_t bytes;
  mlu::Space space;
  std::string initial;                    // the symbol of its initial value, if any
  const llvm::Function* owner = nullptr;  // of an automatic variable; valid before optimisation
  bool counts_in_footprint = true;
  bool is_read_only = false;
};
struct KernelInfo {
  std::string symbol;
  std::string name;
  mlu::Footprint footprint{};
  std::set<std::size_t> variables{};
};
struct Program {
  std::vector<VariableInfo> variables;
  std::vector<KernelInfo> kernels;
  std::set<std::size_t> exported_variables;
  std::set<std::string> linked_functions;  // defined for, or in, other files
};

// device_code.cpp
Program select_device_code(llvm::Module& module, const Target& target);

// assembly.cpp
void lower_asm(llvm::CallBase& call, Program& program);

// variables.cpp
// NRAM for what one instruction keeps between its steps. A chip needs none, so it takes no room.
llvm::GlobalVariable* scratch_variable(llvm::Module& module, Program& program);
void declare_variables(llvm::Module& module, const Marks& marks, Program& program);
void measure_kernels(llvm::Module& module, const Marks& marks, const Target& target,
                     Program& program);
// Returns each variable's mlu::Variable.
std::vector<llvm::Constant*> lower_variables(llvm::Module& module, const Program& program);

// debug_info.cpp. Each does nothing without -g. The offsets are into mlu::CoreState.
void describe_identity(llvm::Module& module, llvm::StringRef name, std::size_t offset);
void describe_global(const llvm::GlobalVariable& variable, llvm::GlobalVariable& description,
                     std::size_t copy_offset);
void describe_local(llvm::Module& module, const llvm::GlobalVariable& variable,
                    llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&)> address);

// work_counts.cpp
void count_work(llvm::Function& function, const Program& program);

// real_work.cpp. The instructions that would not be there without the markers.
std::set<const llvm::Instruction*> marker_work(llvm::Function& function,
                                               llvm::ArrayRef<llvm::Instruction*> endless_branches);
bool stores_junk(llvm::Instruction& instruction);

// device_module.cpp
void finish_device_module(llvm::Module& module, const Target& target, const Program& program);

// stubs.cpp
// Before any constructor of the program, and so after its destructors.
inline constexpr int registration_priority = 101;
void make_host_stubs(llvm::Module& module, const Target& target);
void add_stub_beside(llvm::Function& kernel, const Target& target);
void refuse_task_variables(llvm::Module& module);
llvm::StructType* packed_arguments(const llvm::Function& kernel);
std::uint64_t size_of(const llvm::Module& module, llvm::Type* type);
llvm::Function* new_procedure(llvm::Module& module, llvm::ArrayRef<llvm::Type*> parameters,
                              const char* name);

// The globals that a function or an initialiser names directly.
std::vector<llvm::GlobalValue*> references_of(const llvm::GlobalValue& value);

// Null unless it is a call of presil_mlu_call.
const mlu::Builtin* builtin_called_by(const llvm::Instruction& instruction);

// Moves the function's variables of fixed size to its start, so that the code after them may be
// split into blocks. Returns the first instruction of that code.
llvm::Instruction& start_after_allocas(llvm::Function& function);

inline bool is_signed_division(const llvm::Instruction& division) {
  return division.getOpcode() == llvm::Instruction::SDiv ||
         division.getOpcode() == llvm::Instruction::SRem;
}

// Marks an access as the pass's own, which is neither counted nor checked.
template <typename Access>
Access* own(Access* access) {
  access->setNoSanitizeMetadata();
  return access;
}

// The running core's mlu::CoreState, and its fields.
class CoreFields {
 public:
  explicit CoreFields(llvm::IRBuilder<>& at_entry)
      : core_(own(at_entry.CreateLoad(at_entry.getPtrTy(),
                                      at_entry.GetInsertBlock()->getModule()->getOrInsertGlobal(
                                          "presil_mlu_core", at_entry.getPtrTy())))) {}

  llvm::Value* load(llvm::IRBuilder<>& at, llvm::Type* type, std::size_t offset) const {
    return own(at.CreateAlignedLoad(type, field(at, offset), llvm::Align(4)));
  }
  void store(llvm::IRBuilder<>& at, llvm::Value* value, std::size_t offset) const {
    own(at.CreateAlignedStore(value, field(at, offset), llvm::Align(4)));
  }

 private:
  llvm::Value* field(llvm::IRBuilder<>& at, std::size_t offset) const {
    return at.CreateConstInBoundsGEP1_64(at.getInt8Ty(), core_, offset);
  }
  llvm::Value* core_;
};

inline llvm::GlobalVariable* private_constant(llvm::Module& module, llvm::Constant* value) {
  return new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage,
                                  value, "presil.data");
}

}  // namespace presil::cc
