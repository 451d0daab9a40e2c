// The calls through which checked code tests an access. They stay whole until code is vectorised.
#pragma once

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/shape_analysis.h"
#include "compiler/common/primitives.h"

#include <llvm/IR/Instructions.h>

namespace weft::compiler {

/// `primitive::checkBounds` reports an access unless it passed its test. `primitive::checkStamps` compares an
/// access to local memory with the stamps, and renews them. Both start with these operands.
struct CheckOperand {
  enum : uint8_t { Host, GlobalId, Site = GlobalId + dimensionCount, Flags, Object, Offset, Length, Own };
};
struct BoundsOperand {
  enum : uint8_t { Passed = CheckOperand::Own, ObjectBytes };
};
struct StampOperand {
  enum : uint8_t { Address = CheckOperand::Own, Epoch, Who, Bytes, StampedBytes };
};

inline bool isBoundsCheck(const llvm::Instruction& call) {
  return calleeName(call) == primitive::checkBounds;
}
inline bool isStampCheck(const llvm::Instruction& call) { return calleeName(call) == primitive::checkStamps; }
inline bool isCheck(const llvm::Instruction& call) { return isBoundsCheck(call) || isStampCheck(call); }

/// How the lanes of a vector lie over the stamps: side by side, all reading the same ones, or otherwise.
enum class StampForm : uint8_t { Consecutive, Shared, ByLane };
StampForm stampFormOf(const llvm::CallInst& check, const ShapeAnalysis& shapes);

/// Marks the barriers of the source, as opposed to those that the compiler adds.
constexpr llvm::StringLiteral checkedBarrierTag = "weft.checked";

} // namespace weft::compiler
