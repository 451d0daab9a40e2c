#include "compiler/backends/rtl/build/leaves.h"

#include "compiler/backends/rtl/build/narrow.h"

#include <llvm/IR/DerivedTypes.h>

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

void addLeaves(Type* type, unsigned offset, const DataLayout& layout, SmallVector<Leaf>& leaves) {
  if (auto* record = dyn_cast<StructType>(type)) {
    for (auto [index, field] : enumerate(record->elements()))
      addLeaves(field, offset + layout.getStructLayout(record)->getElementOffsetInBits(index), layout,
                leaves);
  } else if (auto* array = dyn_cast<ArrayType>(type)) {
    for (uint64_t index : seq(array->getNumElements()))
      addLeaves(array->getElementType(),
                offset + index * layout.getTypeAllocSizeInBits(array->getElementType()), layout, leaves);
  } else if (auto* vector = dyn_cast<FixedVectorType>(type)) {
    for (unsigned index : seq(vector->getNumElements()))
      addLeaves(vector->getElementType(), offset + index * layout.getTypeSizeInBits(vector->getElementType()),
                layout, leaves);
  } else if (!type->isVoidTy()) {
    leaves.push_back({offset, static_cast<unsigned>(layout.getTypeSizeInBits(type)), widthOf(type)});
  }
}

} // namespace

SmallVector<Leaf> leavesOf(Type* type, const DataLayout& layout) {
  SmallVector<Leaf> leaves;
  addLeaves(type, 0, layout, leaves);
  return leaves;
}

Wire packLeaves(ArrayRef<Wire> value, Type* type, const DataLayout& layout) {
  Wires parts;
  unsigned end = 0;
  for (auto [wire, leaf] : zip(value, leavesOf(type, layout))) {
    parts.append({wire.number(leaf.offset - end, 0), wire});
    end = leaf.offset + leaf.width;
  }
  return join(parts).resize(layout.getTypeStoreSizeInBits(type));
}

Wires unpackLeaves(Wire bytes, Type* type, const DataLayout& layout) {
  return to_vector<4>(map_range(leavesOf(type, layout),
                                [&](const Leaf& leaf) { return bytes.bits(leaf.offset, leaf.width); }));
}

} // namespace weft::compiler::rtl
