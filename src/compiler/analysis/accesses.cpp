#include "compiler/analysis/accesses.h"

#include "compiler/analysis/item_function.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Wide loads pay while at least this share of what they read is used.
constexpr int64_t sparsestInterleave = 4;

/// An address that takes more operations than this is not looked into.
constexpr size_t longestOwnAddress = 32;

/// Whether lanes differ only in which work-item's storage they address, and not in where they are within it.
bool variesByOwnerOnly(const Value* address, const ShapeAnalysis& shapes) {
  SmallSetVector<const Value*, 8> parts;
  parts.insert(address);
  for (size_t next = 0; next < parts.size(); ++next) {
    const Value* part = parts[next];
    if (shapes(part).isUniform() || part == paramOf(shapes.function(), Param::Lane) ||
        part == paramOf(shapes.function(), Param::Item))
      continue;
    if (isa<Argument, PHINode>(part) || parts.size() > longestOwnAddress) return false;
    parts.insert_range(cast<User>(part)->operand_values());
  }
  return true;
}

} // namespace

Access classifyAccess(const Instruction& access, const ShapeAnalysis& shapes) {
  const DataLayout& layout = access.getDataLayout();
  Type* type = getLoadStoreType(&access);
  Shape address = shapes(getLoadStorePointerOperand(&access));
  if (address.isUniform()) return {AccessPattern::Uniform};
  if (access.isVolatile() || access.isAtomic() || type->isAggregateType()) return {AccessPattern::Serial};
  uint64_t elementBits = layout.getTypeSizeInBits(type->getScalarType());
  if (elementBits < 8 || elementBits > 64 || !isPowerOf2_64(elementBits)) return {AccessPattern::Serial};
  if (!address.isAffine())
    return {address.kind == Shape::Strided ? AccessPattern::Strided : AccessPattern::Gather};

  auto size = static_cast<int64_t>(layout.getTypeStoreSize(type));
  auto elementSize = static_cast<int64_t>(elementBits / 8);
  if (address.stride == size) return {AccessPattern::Consecutive, address.guessed};
  if (address.stride == -size) return {AccessPattern::Reversed, address.guessed};
  if (isa<LoadInst>(access) && address.stride == 0) return {AccessPattern::Uniform, true};
  int64_t widest = type->isVectorTy() ? size + elementSize : size * sparsestInterleave;
  if (isa<LoadInst>(access) && address.stride > size && address.stride <= widest &&
      address.stride % elementSize == 0)
    return {AccessPattern::Interleaved, address.guessed};
  return {address.guessed ? AccessPattern::Gather : AccessPattern::Strided};
}

std::string describe(Access access) {
  static constexpr std::array<const char*, 7> names{"uniform", "consecutive", "reversed",    "interleaved",
                                                    "strided", "gather",      "lane by lane"};
  return std::string(names[static_cast<size_t>(access.pattern)]) +
         (access.guessed ? ", after a run-time test" : "");
}

bool isOwnPaddedMemory(const Value* address, const ShapeAnalysis& shapes) {
  const Value* object = getUnderlyingObject(address);
  return (isa<AllocaInst>(object) || object == paramOf(shapes.function(), Param::Context)) &&
         variesByOwnerOnly(address, shapes);
}

} // namespace weft::compiler
