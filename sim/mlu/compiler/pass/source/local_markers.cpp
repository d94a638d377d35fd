// Takes the addresses of local variables out of markers, so that the variables can be registers.
#include <llvm/Analysis/MemoryBuiltins.h>

#include "sim/mlu/compiler/pass/markers.h"
#include "sim/mlu/compiler/pass/source/source.h"

namespace presil::cc {
namespace {

using llvm::CallInst;
using llvm::Value;
using mlu::PlainUse;

// Null for anything but a local variable of fixed size.
llvm::Type* type_of_local(const Value& object) {
  if (!is_local(object)) return nullptr;
  if (const auto* local = llvm::dyn_cast<llvm::AllocaInst>(&object)) {
    return local->isArrayAllocation() ? nullptr : local->getAllocatedType();
  }
  return llvm::cast<llvm::Argument>(object).getParamByValType();
}

class Detacher {
 public:
  Detacher(llvm::Function& function, const Members& members)
      : module_(*function.getParent()),
        layout_(function.getDataLayout()),
        members_(members),
        pending_(markers_in(function)) {
    std::erase_if(pending_, [](const CallInst* marker) { return has_value(*marker_of(*marker)); });
  }

  bool run() {
    bool changed = false;
    while (!pending_.empty()) {
      CallInst& marker = *pending_.back();
      pending_.pop_back();
      if (!can_go(marker)) continue;
      remove_marker(marker);
      changed = true;
    }
    return changed;
  }

 private:
  // It adds whatever must stand in the marker's place.
  bool can_go(CallInst& marker) {
    if (marker_of(marker) == Marker::padding)
      return has_no_junk_in_padding(*operands_of(marker)[0]);
    if (marker_of(marker) != Marker::access) return false;
    const PlainAccess access = marked_access(marker);
    if (access.use == PlainUse::library_load) return false;
    if (access.use == PlainUse::copy_to && split_copy(marker, access)) return true;
    return check_offset_alone(marker, access);
  }

  // Small structs get junk in their members only. A parameter has what its argument had.
  [[nodiscard]] bool has_no_junk_in_padding(const Value& address) const {
    return llvm::all_of(objects_at(address), [&](const Value* object) {
      llvm::Type* type = type_of_local(*object);
      if (type == nullptr) return false;
      if (!members_.of(type) && !llvm::isa<llvm::Argument>(object)) return holds_no_junk(*object);
      while (type->isArrayTy()) type = type->getArrayElementType();
      return type->isStructTy() || holds_no_junk(*object);
    });
  }

  static bool holds_no_junk(const Value& local) {
    return llvm::none_of(local.users(), [](const llvm::User* user) {
      return llvm::any_of(user->operands(),
                          [](const Value* operand) { return marker_of(*operand) == Marker::junk; });
    });
  }

  // The members of a small local variable that a copy takes, by their offsets in the copy.
  [[nodiscard]] std::optional<std::vector<Member>> copied_members(const PlainAccess& copy) const {
    llvm::APInt start(64, 0);
    const Value& source = *copy.data->stripAndAccumulateConstantOffsets(layout_, start, true);
    llvm::Type* const type = type_of_local(source);
    if (type == nullptr || !is_surely_inside({copy.data, copy.bytes, PlainUse::load}, layout_)) {
      return std::nullopt;
    }
    const auto all = members_.of(type);
    if (!all) return std::nullopt;
    const std::uint64_t begin = start.getZExtValue();
    const std::uint64_t end = begin + llvm::cast<llvm::ConstantInt>(copy.bytes)->getZExtValue();
    std::vector<Member> copied;
    for (const Member& member : *all) {
      const std::uint64_t member_end = member.offset + layout_.getTypeStoreSize(member.type);
      if (member_end <= begin || member.offset >= end) continue;
      if (member.offset < begin || member_end > end) return std::nullopt;
      copied.push_back({member.offset - begin, member.type});
    }
    return copied;
  }

  // The optimiser will store such a variable member by member, and skip its padding.
  bool split_copy(CallInst& marker, const PlainAccess& copy) {
    const auto members = copied_members(copy);
    if (!members) return false;
    llvm::IRBuilder<> at(&marker);
    const std::uint64_t bytes = llvm::cast<llvm::ConstantInt>(copy.bytes)->getZExtValue();
    if (llvm::Constant* padding = members_.padding_between(*members, bytes)) {
      pending_.push_back(mark(at, Marker::padding, {copy.address, padding}));
    }
    if (is_local(*objects_at(*copy.address).front()) && check_offset_alone(marker, copy)) {
      return true;
    }
    for (const Member& member : *members) {
      const auto place_in = [&](Value* whole) {
        return at.CreateConstGEP1_64(at.getInt8Ty(), whole, member.offset);
      };
      Value* const value = at.CreateAlignedLoad(member.type, place_in(copy.data), llvm::Align(1));
      Value* const size = at.getInt64(layout_.getTypeStoreSize(member.type));
      pending_.push_back(mark_access(at, {place_in(copy.address), size, PlainUse::store, value}));
    }
    return true;
  }

  bool check_offset_alone(CallInst& marker, const PlainAccess& access) {
    const llvm::SmallVector<const Value*> objects = objects_at(*access.address);
    const bool are_all_known = llvm::all_of(objects, [&](const Value* object) {
      return is_local(*object) || (is_constant(*object) && !access.is_store());
    });
    if (objects.empty() || !are_all_known) return false;
    if (is_surely_inside(access, layout_)) return true;

    const llvm::SizeOffsetValue place =
        llvm::ObjectSizeOffsetEvaluator(layout_, nullptr, marker.getContext())
            .compute(access.address);
    if (!place.bothKnown()) return false;
    llvm::IRBuilder<> at(&marker);
    mark_decision(at, place.Offset, mlu::Decision::address);
    mark(at, Marker::within,
         {place.Offset, access.bytes, place.Size, at.getInt1(access.is_store()),
          variable_name(module_, *objects.front())});
    return true;
  }

  llvm::Module& module_;
  const llvm::DataLayout& layout_;
  const Members& members_;
  std::vector<CallInst*> pending_;
};

}  // namespace

bool detach_markers_from_locals(llvm::Function& function, const Members& members) {
  return Detacher(function, members).run();
}

}  // namespace presil::cc
