// A value of any type is a wire for each scalar in it.
#pragma once

#include "compiler/backends/rtl/logic/wire.h"

#include <llvm/IR/DataLayout.h>

namespace weft::compiler::rtl {

struct Leaf {
  /// In memory, in bits.
  unsigned offset;
  unsigned storedBits;
  unsigned width;
};

llvm::SmallVector<Leaf> leavesOf(llvm::Type* type, const llvm::DataLayout& layout);

/// To and from the bytes that the value has in memory.
Wire packLeaves(llvm::ArrayRef<Wire> value, llvm::Type* type, const llvm::DataLayout& layout);
Wires unpackLeaves(Wire bytes, llvm::Type* type, const llvm::DataLayout& layout);

} // namespace weft::compiler::rtl
