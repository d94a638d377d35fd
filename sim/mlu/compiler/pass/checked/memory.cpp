#include "sim/mlu/compiler/pass/checked/memory.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "sim/mlu/compiler/pass/checked/checked.h"
#include "sim/mlu/compiler/pass/markers.h"

namespace presil::cc {
namespace {

using llvm::Instruction;
using llvm::IRBuilder;
using llvm::Value;
using mlu::PlainRole;
using mlu::PlainUse;

constexpr std::uint64_t widest_access_bytes = 256;
constexpr llvm::Align widest_alignment = llvm::Align::Constant<64>();
constexpr llvm::Align any_alignment;

std::uint64_t fixed_bytes(const PlainAccess& access) {
  const auto* const bytes = llvm::dyn_cast<llvm::ConstantInt>(access.bytes);
  return bytes != nullptr ? bytes->getZExtValue() : 0;
}

// Whether the simulator has a quick entry for it.
bool is_scalar(const PlainAccess& access, const llvm::Type& type) {
  return (access.use == PlainUse::load || access.use == PlainUse::store) && fits_word(type) &&
         llvm::isPowerOf2_64(fixed_bytes(access));
}

// The nearest marker before the instruction that has the same access, if no call comes between.
llvm::CallInst* marker_for(Instruction& instruction, const PlainAccess& access) {
  constexpr int farthest = 16;
  Instruction* before = instruction.getPrevNode();
  for (int step = 0; before != nullptr && step < farthest; ++step, before = before->getPrevNode()) {
    auto* const call = llvm::dyn_cast<llvm::CallInst>(before);
    if (call == nullptr) continue;
    if (!marker_of(*call) && call->mayHaveSideEffects()) return nullptr;
    if (marker_of(*call) != Marker::access) continue;
    const PlainAccess marked = marked_access(*call);
    if (marked.address == access.address && marked.bytes == access.bytes &&
        marked.is_store() == access.is_store()) {
      return call;
    }
  }
  return nullptr;
}

// An access that the optimiser has moved or merged has no line; what it is made from may have one.
llvm::DebugLoc line_of(const Instruction& instruction, int depth = 3) {
  const llvm::DebugLoc& own = instruction.getDebugLoc();
  if ((own && own.getLine() != 0) || depth == 0) return own;
  for (const Value* operand : llvm::reverse(instruction.operands())) {
    const auto* const source = llvm::dyn_cast<Instruction>(operand);
    llvm::DebugLoc found = source != nullptr ? line_of(*source, depth - 1) : llvm::DebugLoc();
    if (found && found.getLine() != 0) return found;
  }
  return own;
}

Value* offset_in(IRBuilder<>& at, Value* address, Value* object) {
  const llvm::DataLayout& layout = at.GetInsertBlock()->getDataLayout();
  if (const auto known = address->getPointerOffsetFrom(object, layout)) return at.getInt64(*known);
  return at.CreateSub(as_word(at, address), as_word(at, object));
}

Value* return_address(IRBuilder<>& at) {
  return at.CreateIntrinsic(llvm::Intrinsic::returnaddress, {}, at.getInt32(0));
}

}  // namespace

SourceLines join_markers_to_accesses(llvm::Function& function) {
  SourceLines lines;
  for (Instruction& instruction : llvm::instructions(function)) {
    for (const PlainAccess& access : accesses_of(instruction)) {
      llvm::CallInst* const marker = marker_for(instruction, access);
      if (marker == nullptr) continue;
      lines[access.operand] = marker->getDebugLoc();
      marker->eraseFromParent();
    }
  }
  return lines;
}

CheckedMemory::CheckedMemory(IRBuilder<>& at_start, const MaybeUnwritten& unwritten, Masks& masks,
                             const CoreFields& core, const SourceLines& source_lines)
    : function_(*at_start.GetInsertBlock()->getParent()),
      unwritten_(unwritten),
      masks_(masks),
      core_(core),
      source_lines_(source_lines),
      may_overrun_locals_(llvm::any_of(markers_in(function_), [](const llvm::CallInst* marker) {
        return marker_of(*marker) == Marker::within;
      })) {
  for (Instruction& instruction : function_.getEntryBlock()) {
    if (!unwritten.reaches(&instruction)) continue;
    const std::uint64_t bytes = *fixed_size(instruction, function_.getDataLayout());
    const LocalMasks local{new_local(llvm::ArrayType::get(at_start.getInt8Ty(), bytes)),
                           new_local(at_start.getInt64Ty())};
    at_start.CreateMemSet(local.masks, at_start.getInt8(0), bytes, {});
    at_start.CreateStore(at_start.getInt64(0), local.origin);
    local_masks_[&instruction] = local;
  }
  if (!may_overrun_locals_) return;
  spare_ = new_local(llvm::ArrayType::get(at_start.getInt8Ty(), 2 * widest_access_bytes));
  llvm::cast<llvm::AllocaInst>(spare_)->setAlignment(widest_alignment);
  at_start.CreateMemSet(spare_, at_start.getInt8(0), 2 * widest_access_bytes, {});
}

llvm::AllocaInst* CheckedMemory::new_local(llvm::Type* type) const {
  return IRBuilder<>(&function_.getEntryBlock().front()).CreateAlloca(type);
}

Value* CheckedMemory::in_memory(IRBuilder<>& at, Value* value) {
  Value* const slot = new_local(value->getType());
  if (value->getType()->isAggregateType()) {
    at.CreateMemSet(slot, at.getInt8(0), size_of(*function_.getParent(), value->getType()), {});
  }
  at.CreateStore(value, slot);
  return slot;
}

void CheckedMemory::check(Instruction& instruction) {
  llvm::SmallVector<Place, 2> places;
  IRBuilder<> at(&instruction);
  auto* const block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
  Value* length = block != nullptr ? written_length(at, block->getLength()) : nullptr;
  for (PlainAccess access : accesses_of(instruction)) {
    if (block != nullptr) access.bytes = length;
    places.push_back(locate(at, access));
    length = places.back().access.bytes;
  }
  if (places.empty()) return;

  if (llvm::isa<llvm::MemTransferInst>(instruction)) {
    places[0].access.bytes = length;
    copy(at, places[0], places[1]);
  } else if (block != nullptr) {
    fill(at, places[0]);
  } else if (llvm::isa<llvm::StoreInst>(instruction)) {
    store(at, places[0]);
  } else if (llvm::isa<llvm::LoadInst, llvm::AtomicRMWInst>(instruction)) {
    const UnwrittenBits bits = load(at, places[0], instruction.getType());
    if (masks_.lacks(&instruction)) masks_.set(&instruction, bits);
  } else {
    for (Place& place : places) call_for_any_size(at, place);
  }
  for (const Place& place : places) place.access.operand->set(place.access.address);
  if (block != nullptr) block->setLength(at.CreateTrunc(length, block->getLength()->getType()));
}

void CheckedMemory::check_marker(llvm::CallInst& marker) {
  IRBuilder<> at(&marker);
  Place place{marked_access(marker), PlainRole::source_only, marker.getDebugLoc()};
  PlainAccess& access = place.access;
  access.bytes = written_length(at, access.bytes);
  access.address = written_address(at, place);

  llvm::Type* const type = access.data != nullptr ? access.data->getType() : at.getInt64Ty();
  const bool has_value = access.data != nullptr || !access.is_store();
  if (has_value && fixed_bytes(access) <= sizeof(std::uint64_t) && is_scalar(access, *type)) {
    // The quick entries are right for it, although no data moves here.
    place.role = PlainRole::both;
    if (access.is_store()) return store(at, place);
    load(at, place, at.getIntNTy(8 * fixed_bytes(access)));
    return;
  }
  const bool has_data_in_memory = access.data == nullptr || access.use == PlainUse::copy_to;
  call_for_any_size(at, place, has_data_in_memory ? access.data : in_memory(at, access.data));
}

CheckedMemory::Place CheckedMemory::locate(IRBuilder<>& at, PlainAccess access) {
  const auto line = source_lines_.find(access.operand);
  Place place = line != source_lines_.end()
                    ? Place{access, PlainRole::both, line->second}
                    : Place{access, PlainRole::machine_only,
                            line_of(*llvm::cast<Instruction>(access.operand->getUser()))};
  const llvm::SmallVector<const Value*> objects = objects_at(*access.address);
  Value* const private_local = unwritten_.private_locals().at(access.address);
  const bool reads_constant =
      !access.is_store() && place.role == PlainRole::machine_only &&
      llvm::all_of(objects, [](const Value* object) { return is_constant(*object); });
  place.is_simulated = private_local == nullptr && !reads_constant;
  if (place.role == PlainRole::both && place.is_simulated) {
    place.access.address = written_address(at, place);
    return place;
  }

  auto* const object = objects.size() == 1 ? const_cast<Value*>(objects.front()) : nullptr;
  const auto size =
      object != nullptr ? fixed_size(*object, function_.getDataLayout()) : std::nullopt;
  if (!size) return place;
  Value* const offset = offset_in(at, access.address, object);
  if (const auto local = local_masks_.find(object); local != local_masks_.end()) {
    place.local = {at.CreatePtrAdd(local->second.masks, offset), local->second.origin};
  }
  if (may_overrun_locals_ && !is_surely_inside(access, function_.getDataLayout())) {
    keep_inside(at, place, offset, *size);
  }
  return place;
}

// The overrun has been reported by its marker. It must not be carried out.
void CheckedMemory::keep_inside(IRBuilder<>& at, Place& place, Value* offset, std::uint64_t size) {
  PlainAccess& access = place.access;
  // An address outside its variable must not be poison.
  for (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(access.address); step != nullptr;
       step = llvm::dyn_cast<llvm::GetElementPtrInst>(step->getPointerOperand())) {
    step->dropPoisonGeneratingFlags();
  }
  Value* const end = at.CreateBinaryIntrinsic(llvm::Intrinsic::uadd_sat, offset, access.bytes);
  Value* const is_inside = at.CreateICmpULE(end, at.getInt64(size));
  if (llvm::isa<llvm::MemIntrinsic>(access.operand->getUser())) {
    access.bytes = at.CreateSelect(is_inside, access.bytes, at.getInt64(0));
  } else if (fixed_bytes(access) <= widest_access_bytes) {
    access.address = at.CreateSelect(is_inside, access.address, spare_);
    if (place.local.masks == nullptr) return;
    Value* const spare_masks = at.CreatePtrAdd(spare_, at.getInt64(widest_access_bytes));
    place.local.masks = at.CreateSelect(is_inside, place.local.masks, spare_masks);
  }
}

Value* CheckedMemory::written_address(IRBuilder<>& at, const Place& place) const {
  const PlainAccess& access = place.access;
  const UnwrittenBits bits = masks_.of(access.address);
  if (bits.are_none()) return access.address;
  at.SetCurrentDebugLocation(place.line);
  llvm::BasicBlock* const before = at.GetInsertBlock();
  llvm::CallInst* harmless = nullptr;
  rarely(at, masks_.any_in(at, access.address), [&](IRBuilder<>& then) {
    harmless = call_simulator(
        then, "presil_mlu_unwritten_address", then.getPtrTy(),
        {access.address, access.bytes, then.getInt64(access.is_store() ? 1 : 0), bits.origin});
  });
  llvm::PHINode* const address = at.CreatePHI(at.getPtrTy(), 2);
  address->addIncoming(access.address, before);
  address->addIncoming(harmless, harmless->getParent());
  return address;
}

// An unwritten length has been reported by its marker, and nothing moves.
Value* CheckedMemory::written_length(IRBuilder<>& at, Value* bytes) const {
  Value* const length = at.CreateZExt(bytes, at.getInt64Ty());
  if (masks_.of(bytes).are_none()) return length;
  return at.CreateSelect(masks_.any_in(at, bytes), at.getInt64(0), length);
}

UnwrittenBits CheckedMemory::load(IRBuilder<>& at, Place& place, llvm::Type* type) {
  llvm::Type* const mask_type = masks_.type_for(type);
  Value* mask = llvm::Constant::getNullValue(mask_type);
  if (!place.is_simulated) {
    if (place.local.masks == nullptr) return {mask, at.getInt64(0)};
    return {at.CreateAlignedLoad(mask_type, place.local.masks, any_alignment),
            at.CreateLoad(at.getInt64Ty(), place.local.origin)};
  }
  if (is_scalar(place.access, *type)) {
    Value* const loaded =
        call_for_scalar(at, place, llvm::StructType::get(at.getPtrTy(), at.getInt64Ty()), {});
    place.access.address = at.CreateExtractValue(loaded, 0);
    llvm::Type* const bits = at.getIntNTy(mask_type->getPrimitiveSizeInBits());
    mask = at.CreateBitCast(at.CreateTrunc(at.CreateExtractValue(loaded, 1), bits), mask_type);
  } else {
    Value* const slot = new_local(mask_type);
    call_for_any_size(at, place, nullptr, slot);
    mask = at.CreateLoad(mask_type, slot);
  }
  return {mask, core_.load(at, at.getInt64Ty(), offsetof(mlu::CoreState, result_origin))};
}

void CheckedMemory::store(IRBuilder<>& at, Place& place) {
  Value* const value = place.access.data;
  const UnwrittenBits bits = masks_.of(value);
  if (!place.is_simulated) {
    if (place.local.masks == nullptr) return;
    at.CreateAlignedStore(bits.mask, place.local.masks, any_alignment);
    keep_origin(at, place, masks_.any_in(at, value), bits.origin);
  } else if (is_scalar(place.access, *value->getType())) {
    place.access.address = call_for_scalar(
        at, place, at.getPtrTy(), {as_word(at, value), as_word(at, bits.mask), bits.origin});
  } else {
    call_for_any_size(at, place, fits_word(*value->getType()) ? in_memory(at, value) : nullptr,
                      bits.are_none() ? nullptr : in_memory(at, bits.mask), bits.origin);
  }
}

void CheckedMemory::fill(IRBuilder<>& at, Place& place) {
  Value* const byte = place.access.data;
  const UnwrittenBits bits = masks_.of(byte);
  if (place.is_simulated) {
    call_for_any_size(at, place, in_memory(at, byte), in_memory(at, bits.mask), bits.origin);
  } else if (place.local.masks != nullptr) {
    at.CreateMemSet(place.local.masks, bits.mask, place.access.bytes, {});
    keep_origin(at, place, masks_.any_in(at, byte), bits.origin);
  }
}

void CheckedMemory::copy(IRBuilder<>& at, Place& from, Place& to) {
  Value* const bytes = to.access.bytes;
  Value* origin = at.getInt64(0);
  if (from.local.masks != nullptr) origin = at.CreateLoad(at.getInt64Ty(), from.local.origin);

  if (from.is_simulated && to.local.masks != nullptr) {
    constexpr std::size_t result_origin = offsetof(mlu::CoreState, result_origin);
    core_.store(at, at.getInt64(0), result_origin);
    call_for_any_size(at, from, nullptr, to.local.masks);
    origin = core_.load(at, at.getInt64Ty(), result_origin);
  } else if (from.is_simulated) {
    call_for_any_size(at, from);
  } else if (to.local.masks != nullptr && from.local.masks != nullptr) {
    at.CreateMemMove(to.local.masks, {}, from.local.masks, {}, bytes);
  } else if (to.local.masks != nullptr) {
    at.CreateMemSet(to.local.masks, at.getInt8(0), bytes, {});
  }

  if (to.is_simulated) {
    if (!from.is_simulated) to.access.use = PlainUse::store;
    call_for_any_size(at, to, from.access.address, from.local.masks, origin);
  } else if (to.local.masks != nullptr) {
    keep_origin(at, to, at.CreateIsNotNull(origin), origin);
  }
}

void CheckedMemory::keep_origin(IRBuilder<>& at, const Place& place, Value* is_unwritten,
                                Value* origin) const {
  if (is_unwritten == at.getFalse()) return;
  Value* const old = at.CreateLoad(at.getInt64Ty(), place.local.origin);
  at.CreateStore(at.CreateSelect(is_unwritten, origin, old), place.local.origin);
}

void CheckedMemory::call_for_any_size(IRBuilder<>& at, Place& place, Value* data, Value* mask,
                                      Value* origin) const {
  if (!place.is_simulated) return;
  PlainAccess& access = place.access;
  Value* const null = llvm::ConstantPointerNull::get(at.getPtrTy());
  at.SetCurrentDebugLocation(place.line);
  access.address = call_simulator(
      at, "presil_mlu_access", at.getPtrTy(),
      {access.address, return_address(at), access.bytes,
       at.getInt64(static_cast<std::uint64_t>(access.use)),
       at.getInt64(static_cast<std::uint64_t>(place.role)), data != nullptr ? data : null,
       mask != nullptr ? mask : null, origin != nullptr ? origin : at.getInt64(0)});
}

llvm::CallInst* CheckedMemory::call_for_scalar(IRBuilder<>& at, Place& place, llvm::Type* result,
                                               llvm::ArrayRef<Value*> more) const {
  const PlainAccess& access = place.access;
  std::string name = place.role == PlainRole::machine_only ? "presil_mlu_machine_" : "presil_mlu_";
  name += (access.is_store() ? "store" : "load") + std::to_string(fixed_bytes(access));
  at.SetCurrentDebugLocation(place.line);
  llvm::SmallVector<Value*> arguments{access.address, return_address(at)};
  llvm::append_range(arguments, more);
  return call_simulator(at, name, result, arguments);
}

}  // namespace presil::cc
