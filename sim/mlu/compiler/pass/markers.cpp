// Most markers are calls of llvm.var.annotation, which the optimiser's cost models take as free.
// Its own arguments hold the addresses, and an operand bundle the rest.
#include "sim/mlu/compiler/pass/markers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/Local.h>

#include "sim/mlu/compiler/pass/program.h"

namespace presil::cc {
namespace {

using llvm::Attribute;
using llvm::CallInst;
using llvm::Value;

constexpr llvm::StringLiteral prefix = "presil.marker.";
constexpr std::array<llvm::StringLiteral, 13> names{
    "access", "padding",  "decides", "shift",     "divide",  "folded", "within",
    "junk",   "distance", "divisor", "condition", "written", "joined"};

std::string name_of(Marker marker) {
  return (prefix + names.at(static_cast<std::size_t>(marker))).str();
}

// An annotation always returns, so an overrun after it would entitle the optimiser to remove it.
bool is_annotation(Marker marker) { return marker != Marker::within && !has_value(marker); }

std::size_t addresses_of(Marker marker) {
  if (marker == Marker::access) return 2;
  return marker == Marker::padding ? 1 : 0;
}

CallInst* annotate(llvm::IRBuilder<>& at, Marker marker, llvm::ArrayRef<Value*> operands) {
  Value* const null = llvm::ConstantPointerNull::get(at.getPtrTy());
  std::array<Value*, 5> arguments{null, null, null, at.getInt32(0), null};
  const std::size_t addresses = addresses_of(marker);
  llvm::copy(operands.take_front(addresses), arguments.begin());
  CallInst* const call = at.CreateCall(
      llvm::Intrinsic::getDeclaration(at.GetInsertBlock()->getModule(),
                                      llvm::Intrinsic::var_annotation,
                                      {at.getPtrTy(), at.getPtrTy()}),
      arguments, llvm::OperandBundleDef(name_of(marker), operands.drop_front(addresses)));
  // Without this, the bundle would count as reading and writing all memory.
  call->setMemoryEffects(llvm::MemoryEffects::inaccessibleMemOnly());
  for (unsigned i = 0; i < addresses; ++i) {
    call->addParamAttr(i, Attribute::NoCapture);
    call->addParamAttr(i, Attribute::ReadNone);
  }
  return call;
}

// There is one for each type of value.
llvm::FunctionCallee function_for(llvm::Module& module, Marker marker, llvm::Type* type) {
  std::string name = name_of(marker) + ".";
  llvm::raw_string_ostream(name) << *type;
  llvm::AttrBuilder attributes(module.getContext());
  attributes.addAttribute(Attribute::NoUnwind).addAttribute(Attribute::NoSync);
  attributes.addAttribute(Attribute::NoFree).addAttribute(Attribute::NoCallback);
  attributes.addAttribute("call-inline-cost", "0");
  if (has_value(marker)) {
    attributes.addMemoryAttr(llvm::MemoryEffects::none());
    attributes.addAttribute(Attribute::WillReturn).addAttribute(Attribute::Speculatable);
  } else {
    attributes.addMemoryAttr(llvm::MemoryEffects::inaccessibleMemOnly());
  }
  return module.getOrInsertFunction(
      name, llvm::FunctionType::get(type, true),
      llvm::AttributeList::get(module.getContext(), llvm::AttributeList::FunctionIndex,
                               attributes));
}

llvm::Constant* junk_of(llvm::Type* type, const llvm::DataLayout& layout) {
  const llvm::APInt pattern =
      llvm::APInt::getSplat(llvm::alignTo(layout.getTypeSizeInBits(type), 8), {8, mlu::junk_byte});
  llvm::Constant* const bits =
      llvm::ConstantInt::get(type->getContext(), pattern.trunc(layout.getTypeSizeInBits(type)));
  return type->isPointerTy() ? llvm::ConstantExpr::getIntToPtr(bits, type)
                             : llvm::ConstantExpr::getBitCast(bits, type);
}

// Clang and the optimiser add suffixes after a dot, and have their own names for temporaries.
std::string describe_variable(const Value& object) {
  if (llvm::isa<llvm::GlobalVariable>(object)) {
    const std::string name = readable_name(object);
    if (name.starts_with(".")) return "a string constant";
    // `__const.function.name` is what a local array is initialised from.
    return "the constant '" + name.substr(name.rfind('.') + 1) + "'";
  }
  const llvm::StringRef name = object.getName().split('.').first;
  if (name == "retval" || object.getName().starts_with("agg.result")) return "a returned variable";
  if (name == "vla") return "a local array of variable length";
  if (name.empty() || name == "coerce" || object.getName().contains(".tmp")) return "a temporary";
  const bool is_parameter = llvm::isa<llvm::Argument>(object) || object.getName().contains(".addr");
  return (is_parameter ? "the parameter '" : "the local variable '") + name.str() + "'";
}

}  // namespace

std::optional<Marker> marker_of(const Value& value) {
  const auto* const call = llvm::dyn_cast<CallInst>(&value);
  if (call == nullptr) return std::nullopt;
  llvm::StringRef name = call->hasOperandBundles() ? call->getOperandBundleAt(0).getTagName()
                                                   : call->getCalledOperand()->getName();
  if (!name.consume_front(prefix)) return std::nullopt;
  return static_cast<Marker>(llvm::find(names, name.split('.').first) - names.begin());
}

llvm::SmallVector<Value*> operands_of(const CallInst& marker) {
  const Marker kind = *marker_of(marker);
  if (!is_annotation(kind)) return llvm::SmallVector<Value*>(marker.args());
  llvm::SmallVector<Value*> operands(marker.arg_begin(), marker.arg_begin() + addresses_of(kind));
  llvm::append_range(operands, marker.getOperandBundleAt(0).Inputs);
  return operands;
}

std::vector<CallInst*> markers_in(llvm::Function& function) {
  std::vector<CallInst*> markers;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (marker_of(instruction)) markers.push_back(llvm::cast<CallInst>(&instruction));
  }
  return markers;
}

CallInst* mark(llvm::IRBuilder<>& at, Marker marker, llvm::ArrayRef<Value*> operands,
               llvm::Type* type) {
  llvm::Module& module = *at.GetInsertBlock()->getModule();
  CallInst* const call =
      is_annotation(marker)
          ? annotate(at, marker, operands)
          : at.CreateCall(function_for(module, marker, has_value(marker) ? type : at.getVoidTy()),
                          operands);
  // Markers that the optimiser merged would have no line for a finding to name.
  if (!has_value(marker)) call->setCannotMerge();
  return call;
}

// The operands are the address, a copy's source, the use, the bytes, and perhaps the value.
CallInst* mark_access(llvm::IRBuilder<>& at, const PlainAccess& access) {
  const bool copies = access.use == mlu::PlainUse::copy_to;
  llvm::SmallVector<Value*> operands{
      access.address, copies ? access.data : llvm::ConstantPointerNull::get(at.getPtrTy()),
      at.getInt64(static_cast<std::uint64_t>(access.use)),
      at.CreateZExt(access.bytes, at.getInt64Ty())};
  if (!copies && access.data != nullptr && fits_word(*access.data->getType())) {
    operands.push_back(access.data);
  }
  return mark(at, Marker::access, operands);
}

PlainAccess marked_access(const CallInst& marker) {
  const llvm::SmallVector<Value*> operands = operands_of(marker);
  const auto use =
      static_cast<mlu::PlainUse>(llvm::cast<llvm::ConstantInt>(operands[2])->getZExtValue());
  Value* const value = operands.size() > 4 ? operands[4] : nullptr;
  return {operands[0], operands[3], use, use == mlu::PlainUse::copy_to ? operands[1] : value};
}

void mark_decision(llvm::IRBuilder<>& at, Value* value, mlu::Decision decision) {
  if (llvm::isa<llvm::Constant>(value)) return;
  mark(at, Marker::decides, {value, at.getInt64(static_cast<std::uint64_t>(decision))});
}

void remove_marker(CallInst& marker) {
  const Marker kind = *marker_of(marker);
  if (kind == Marker::junk) {
    marker.replaceAllUsesWith(junk_of(marker.getType(), marker.getDataLayout()));
  } else if (has_value(kind)) {
    marker.replaceAllUsesWith(marker.getArgOperand(0));
  }
  llvm::SmallVector<llvm::WeakTrackingVH> operands(marker.data_ops());
  marker.eraseFromParent();
  llvm::RecursivelyDeleteTriviallyDeadInstructionsPermissive(operands);
}

void remove_markers(llvm::Function& function) {
  // Removing one may remove another that only it used.
  for (const llvm::WeakVH& marker : llvm::to_vector_of<llvm::WeakVH>(markers_in(function))) {
    if (marker != nullptr) remove_marker(*llvm::cast<CallInst>(marker));
  }
}

llvm::Constant* variable_name(llvm::Module& module, const Value& object) {
  const std::string text = describe_variable(object);
  const std::string symbol = "presil.name." + llvm::utohexstr(llvm::xxh3_64bits(text));
  if (llvm::GlobalVariable* known = module.getNamedGlobal(symbol)) return known;
  llvm::GlobalVariable* const name =
      private_constant(module, llvm::ConstantDataArray::getString(module.getContext(), text));
  name->setName(symbol);
  name->setAlignment(llvm::Align(2));
  return name;
}

}  // namespace presil::cc
