#include "sim/mlu/compiler/pass/source/members.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>

#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

constexpr std::size_t most_members = 32;

}  // namespace

Members::Members(llvm::Module& module) : module_(module) {
  for (llvm::Function& function : module) {
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::GetElementPtrInst>(instruction)) continue;
      for (auto step = gep_type_begin(&instruction); step != gep_type_end(&instruction); ++step) {
        if (!step.isStruct()) continue;
        named_fields_.emplace(step.getStructType(),
                              llvm::cast<llvm::ConstantInt>(step.getOperand())->getZExtValue());
      }
    }
  }
}

// Where alignment alone does not give a struct its layout, clang adds fields of bytes. The code
// never names those.
bool Members::is_padding(llvm::StructType* type, unsigned field) const {
  const llvm::Type* element = type->getElementType(field);
  if (element->isArrayTy()) element = element->getArrayElementType();
  return element->isIntegerTy(8) && !named_fields_.contains({type, field});
}

bool Members::collect(const Member& whole, bool whole_arrays, std::vector<Member>& members) const {
  if (size_of(module_, whole.type) == 0) return true;
  if (auto* record = llvm::dyn_cast<llvm::StructType>(whole.type)) {
    const llvm::StructLayout& layout = *module_.getDataLayout().getStructLayout(record);
    for (unsigned field = 0; field < record->getNumElements(); ++field) {
      if (is_padding(record, field)) continue;
      const Member part{whole.offset + layout.getElementOffset(field),
                        record->getElementType(field)};
      if (!collect(part, whole_arrays, members)) return false;
    }
    return true;
  }
  if (!whole.type->isArrayTy() || whole_arrays) {
    members.push_back(whole);
    return whole_arrays || members.size() <= most_members;
  }
  if (whole.type->getArrayNumElements() > most_members) return false;
  llvm::Type* const element = whole.type->getArrayElementType();
  for (std::uint64_t i = 0; i < whole.type->getArrayNumElements(); ++i) {
    if (!collect({whole.offset + i * size_of(module_, element), element}, false, members)) {
      return false;
    }
  }
  return true;
}

std::optional<std::vector<Member>> Members::of(llvm::Type* type) const {
  std::vector<Member> members;
  if (!collect({0, type}, false, members)) return std::nullopt;
  return members;
}

llvm::Constant* Members::padding_of(llvm::StructType* type) const {
  std::vector<Member> members;
  collect({0, type}, true, members);
  return padding_between(members, size_of(module_, type));
}

llvm::Constant* Members::padding_between(const std::vector<Member>& members,
                                         std::uint64_t bytes) const {
  std::vector<std::uint64_t> list;
  std::uint64_t free_from = 0;
  const auto add_gap_before = [&](std::uint64_t end) {
    if (end > free_from) list.insert(list.end(), {free_from, end - free_from});
  };
  for (const Member& member : members) {
    add_gap_before(member.offset);
    free_from = member.offset + module_.getDataLayout().getTypeStoreSize(member.type);
  }
  add_gap_before(bytes);
  if (list.empty()) return nullptr;
  list.insert(list.end(), {0, 0});
  llvm::GlobalVariable* const constant =
      private_constant(module_, llvm::ConstantDataArray::get(module_.getContext(), list));
  constant->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
  return constant;
}

}  // namespace presil::cc
