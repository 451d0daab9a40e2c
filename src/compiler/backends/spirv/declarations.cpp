#include "compiler/backends/spirv/declarations.h"

#include "compiler/backends/spirv/operation.h"
#include "compiler/common/address_space.h"
#include "compiler/common/source_names.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

/// The specification's limit.
constexpr unsigned mostMembers = 16383;

template <typename T>
std::string printed(const T& item) {
  std::string text;
  raw_string_ostream(text) << item;
  return text;
}

} // namespace

bool hasNativeWidth(const Type* type) {
  return !type->isIntOrIntVectorTy() || is_contained({1U, 8U, 16U, 32U, 64U}, type->getScalarSizeInBits());
}

bool hasEmptyArray(const Type* type) {
  SmallSetVector<const Type*, 8> parts;
  parts.insert(type);
  // NOLINTNEXTLINE(modernize-loop-convert): the set grows.
  for (size_t next = 0; next < parts.size(); ++next) {
    if (parts[next]->isArrayTy() && parts[next]->getArrayNumElements() == 0) return true;
    parts.insert_range(parts[next]->subtypes());
  }
  return false;
}

std::optional<spv::Op> spaceCastOpcode(const Type* from, const Type* to) {
  unsigned source = from->getPointerAddressSpace();
  unsigned target = to->getPointerAddressSpace();
  if (source == ConstantSpace || target == ConstantSpace) return {};
  if (target == GenericSpace) return spv::OpPtrCastToGeneric;
  return source == GenericSpace ? std::optional(spv::OpGenericCastToPtr) : std::nullopt;
}

Id Declarations::unknown(Type* type) {
  binary.refuse("the type '" + printed(*type) + "'");
  return 0;
}

Id Declarations::type(Type* type) {
  if (type->getScalarType()->isHalfTy()) binary.require(spv::CapabilityFloat16);
  return storedType(type);
}

Id Declarations::storedType(Type* type) {
  if (Id known = types.lookup(type)) return known;
  Id made = makeType(type);
  return types[type] = made;
}

Id Declarations::makeType(Type* type) {
  Type* word = Type::getInt64Ty(type->getContext());
  unsigned bits = type->getScalarSizeInBits();
  switch (type->getTypeID()) {
  case Type::VoidTyID: return binary.intern(spv::OpTypeVoid, {}, {});
  case Type::IntegerTyID:
    if (bits == 1) return binary.intern(spv::OpTypeBool, {}, {});
    if (bits > 128) return unknown(type);
    if (!hasNativeWidth(type)) return storedType(bits < 64 ? word : FixedVectorType::get(word, 2));
    if (bits != 32)
      binary.require(bits == 8    ? spv::CapabilityInt8
                     : bits == 16 ? spv::CapabilityInt16
                                  : spv::CapabilityInt64);
    return binary.intern(spv::OpTypeInt, {}, {bits, 0});
  case Type::HalfTyID:
  case Type::FloatTyID:
  case Type::DoubleTyID:
    if (bits != 32) binary.require(bits == 16 ? spv::CapabilityFloat16Buffer : spv::CapabilityFloat64);
    return binary.intern(spv::OpTypeFloat, {}, {bits});
  case Type::FixedVectorTyID: {
    unsigned count = cast<FixedVectorType>(type)->getNumElements();
    if (!is_contained({2U, 3U, 4U, 8U, 16U}, count) || !hasNativeWidth(type) || type->isPtrOrPtrVectorTy())
      return unknown(type);
    if (count > 4) binary.require(spv::CapabilityVector16);
    return binary.intern(spv::OpTypeVector, {}, {storedType(type->getScalarType()), count});
  }
  case Type::ArrayTyID:
    if (type->getArrayNumElements() == 0) return unknown(type);
    return binary.intern(spv::OpTypeArray, {},
                         {storedType(type->getArrayElementType()),
                          constant(*ConstantInt::get(word, type->getArrayNumElements()))});
  case Type::PointerTyID: return pointerType(type, nullptr);
  case Type::StructTyID: return structType(*cast<StructType>(type));
  case Type::TargetExtTyID: return handleType(*cast<TargetExtType>(type));
  default: return unknown(type);
  }
}

Id Declarations::structType(StructType& type) {
  if (type.getNumElements() > mostMembers)
    binary.refuse("a structure with " + Twine(type.getNumElements()) + " members");
  Words operands{binary.newId()};
  for (Type* member : type.elements()) operands.push_back(storedType(member));
  binary.add(Section::Globals, spv::OpTypeStruct, operands);
  if (type.hasName()) binary.name(operands[0], type.getName());
  if (type.isPacked()) binary.decorate(operands[0], spv::DecorationCPacked);
  return operands[0];
}

Id Declarations::handleType(TargetExtType& type) {
  StringRef name = type.getName();
  if (name == "spirv.Event") return binary.intern(spv::OpTypeEvent, {}, {});
  if (name == "spirv.Image") return imageType(type);
  if (name == "spirv.SampledImage")
    return binary.intern(spv::OpTypeSampledImage, {}, {storedType(type.getTypeParameter(0))});
  if (name == "spirv.Sampler") {
    binary.require(spv::CapabilityImageBasic);
    return binary.intern(spv::OpTypeSampler, {}, {});
  }
  if (name != "spirv.Pipe" && name != "spirv.ReserveId") return unknown(&type);
  binary.require(spv::CapabilityPipes);
  return binary.intern(name == "spirv.Pipe" ? spv::OpTypePipe : spv::OpTypeReserveId, {}, type.int_params());
}

Id Declarations::imageType(TargetExtType& type) {
  binary.require(spv::CapabilityImageBasic);
  if (type.getIntParameter(Access) == spv::AccessQualifierReadWrite)
    binary.require(spv::CapabilityImageReadWrite);
  if (type.getIntParameter(Dimensions) == spv::Dim1D) binary.require(spv::CapabilitySampled1D);
  if (type.getIntParameter(Dimensions) == spv::DimBuffer) binary.require(spv::CapabilitySampledBuffer);
  Words operands{storedType(type.getTypeParameter(0))};
  append_range(operands, type.int_params());
  return binary.intern(spv::OpTypeImage, {}, operands);
}

spv::StorageClass Declarations::storageClass(Type* pointer) {
  switch (pointer->getPointerAddressSpace()) {
  case PrivateSpace: return spv::StorageClassFunction;
  case GlobalSpace: return spv::StorageClassCrossWorkgroup;
  case ConstantSpace: return spv::StorageClassUniformConstant;
  case LocalSpace: return spv::StorageClassWorkgroup;
  case inputSpace: return spv::StorageClassInput;
  case GenericSpace: binary.require(spv::CapabilityGenericPointer); break;
  default: unknown(pointer);
  }
  return spv::StorageClassGeneric;
}

Id Declarations::pointerType(Type* pointer, Type* pointee) {
  Id target = storedType(pointee ? pointee : Type::getInt8Ty(pointer->getContext()));
  return binary.intern(spv::OpTypePointer, {}, {storageClass(pointer), target});
}

Type* Declarations::pointeeOf(const Value& pointer) const {
  Type* byte = Type::getInt8Ty(pointer.getContext());
  Type* own = nullptr;
  if (const auto* step = dyn_cast<GetElementPtrInst>(&pointer)) return step->getResultElementType();
  if (const auto* variable = dyn_cast<AllocaInst>(&pointer)) own = variable->getAllocatedType();
  if (const auto* variable = dyn_cast<GlobalVariable>(&pointer)) own = variable->getValueType();
  if (const auto* argument = dyn_cast<Argument>(&pointer)) own = argument->getParamByValType();
  if (!own || !own->isSized()) return byte;
  if (!hasEmptyArray(own)) return own;
  return ArrayType::get(byte, std::max<uint64_t>(module.getDataLayout().getTypeAllocSize(own), 1));
}

Id Declarations::constant(const Constant& value, Type* pointee) {
  Type* own = value.getType();
  if (!own->isPointerTy()) {
    if (Id known = values.lookup(&value)) return known;
    Id made = makeConstant(value);
    return values[&value] = made;
  }
  Id wanted = pointerType(own, pointee);
  if (isa<UndefValue>(value) || value.stripPointerCasts()->isNullValue())
    return binary.intern(spv::OpConstantNull, wanted, {});
  Id id = makeConstant(value);
  if (wanted == pointerType(own, pointeeOf(value))) return id;
  return binary.intern(spv::OpSpecConstantOp, wanted, {spv::OpBitcast, id});
}

Id Declarations::makeConstant(const Constant& value) {
  Type* own = value.getType();
  if (const auto* global = dyn_cast<GlobalVariable>(&value)) return variable(*global);
  if (const auto* computed = dyn_cast<ConstantExpr>(&value)) return expression(*computed);
  if (own->isPointerTy()) {
    binary.refuse("the address of '" + sourceNameOf(value) + "'");
    return 0;
  }
  // What is undefined is written as zero.
  bool isZero = isa<UndefValue>(value) || value.isNullValue();
  if (own->isIntegerTy() || own->isFloatingPointTy())
    return number(own, isZero                   ? APInt::getZero(own->getScalarSizeInBits())
                       : isa<ConstantFP>(value) ? cast<ConstantFP>(value).getValue().bitcastToAPInt()
                                                : value.getUniqueInteger());
  if (isZero) {
    auto* handle = dyn_cast<TargetExtType>(own);
    bool hasNoNull = handle && handle->getName() != "spirv.Event" && handle->getName() != "spirv.ReserveId";
    return binary.intern(hasNoNull ? spv::OpUndef : spv::OpConstantNull, type(own), {});
  }
  Words elements;
  while (const Constant* element = value.getAggregateElement(elements.size()))
    elements.push_back(constant(*element));
  return binary.intern(value.needsRelocation() || value.containsConstantExpression()
                           ? spv::OpSpecConstantComposite
                           : spv::OpConstantComposite,
                       type(own), elements);
}

Id Declarations::number(Type* own, const APInt& bits) {
  if (bits.getBitWidth() == 1)
    return binary.intern(bits.isOne() ? spv::OpConstantTrue : spv::OpConstantFalse, type(own), {});
  if (bits.getBitWidth() > 64) {
    Type* word = Type::getInt64Ty(own->getContext());
    return binary.intern(spv::OpConstantComposite, type(own),
                         {number(word, bits.trunc(64)), number(word, bits.lshr(64).trunc(64))});
  }
  Words words{Lo_32(bits.getZExtValue())};
  if (bits.getBitWidth() == 64 || !hasNativeWidth(own)) words.push_back(Hi_32(bits.getZExtValue()));
  return binary.intern(spv::OpConstant, type(own), words);
}

Id Declarations::expression(const ConstantExpr& value) {
  auto apply = [&](spv::Op opcode, Words operands) {
    operands.insert(operands.begin(), opcode);
    return binary.intern(spv::OpSpecConstantOp, type(value.getType()), operands);
  };
  const Constant& first = *value.getOperand(0);
  APInt offset(64, 0);
  switch (value.getOpcode()) {
  case Instruction::GetElementPtr:
    if (!cast<GEPOperator>(value).accumulateConstantOffset(module.getDataLayout(), offset)) break;
    return apply(spv::OpPtrAccessChain,
                 {constant(first), constant(*ConstantInt::get(value.getContext(), offset))});
  case Instruction::AddrSpaceCast:
    if (auto opcode = spaceCastOpcode(first.getType(), value.getType()))
      return apply(*opcode, {constant(first)});
    break;
  case Instruction::PtrToInt: return apply(spv::OpConvertPtrToU, {constant(first)});
  case Instruction::IntToPtr: return apply(spv::OpConvertUToPtr, {constant(first)});
  case Instruction::Add: return apply(spv::OpIAdd, {constant(first), constant(*value.getOperand(1))});
  case Instruction::Sub: return apply(spv::OpISub, {constant(first), constant(*value.getOperand(1))});
  default: break;
  }
  binary.refuse("the initial value '" + printed(value) + "'");
  return 0;
}

Id Declarations::variable(const GlobalVariable& variable) {
  if (auto [known, isNew] = values.try_emplace(&variable); !isNew) {
    if (!known->second)
      binary.refuse("an initial value of '" + sourceNameOf(variable) + "' that depends on its own address");
    return known->second;
  }
  Type* stored = pointeeOf(variable);
  spv::StorageClass storage = storageClass(variable.getType());
  if (storage == spv::StorageClassFunction || storage == spv::StorageClassGeneric)
    binary.refuse("the address space of '" + sourceNameOf(variable) + "'");
  Id id = binary.newId();
  Words operands{pointerType(variable.getType(), stored), id, storage};
  if (variable.hasInitializer() && storage != spv::StorageClassWorkgroup) {
    const Constant* initial = variable.getInitializer();
    operands.push_back(constant(initial->isNullValue() ? *Constant::getNullValue(stored) : *initial));
  }
  binary.add(Section::Globals, spv::OpVariable, operands);
  link(id, variable);
  if (variable.isConstant()) binary.decorate(id, spv::DecorationConstant);
  if (MaybeAlign alignment = variable.getAlign())
    binary.decorate(id, spv::DecorationAlignment, {Lo_32(alignment->value())});
  if (const MDNode* which = variable.getMetadata(builtInTag))
    binary.decorate(id, spv::DecorationBuiltIn,
                    {Lo_32(mdconst::extract<ConstantInt>(which->getOperand(0))->getZExtValue())});
  return values[&variable] = id;
}

Id Declarations::function(const Function& function) {
  Id& id = values[&function];
  if (!id) id = binary.newId();
  return id;
}

void Declarations::link(Id id, const GlobalValue& value) {
  binary.name(id, value.getName());
  if (value.hasLocalLinkage()) return;
  spv::LinkageType linkage = value.isDeclaration()     ? spv::LinkageTypeImport
                             : value.isWeakForLinker() ? spv::LinkageTypeLinkOnceODR
                                                       : spv::LinkageTypeExport;
  if (linkage == spv::LinkageTypeLinkOnceODR) binary.requireExtension("SPV_KHR_linkonce_odr");
  Words operands = withString({}, value.getName());
  operands.push_back(linkage);
  binary.decorate(id, spv::DecorationLinkageAttributes, operands);
}

} // namespace weft::compiler::spirv
