// An item function is a kernel, or a region of one, written for a single work-item with everything that it
// may ask about its place in the NDRange as parameters. The kernel's own arguments follow those.
#pragma once

#include "abi/cpu.h"
#include "compiler/common/address_space.h"
#include "compiler/common/primitives.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instruction.h>

namespace weft::compiler {

constexpr unsigned dimensionCount = 3;

using abi::maxLanes;

/// The fixed parameters. The first eight take one `i64` for each dimension.
enum class Param : unsigned {
  LocalId = 0,
  GlobalId = 3,
  GroupId = 6,
  GlobalOffset = 9,
  GlobalSize = 12,
  LocalSize = 15,
  EnqueuedLocalSize = 18,
  GroupCount = 21,
  WorkDim = 24,
  /// The work-item's index in its group, counted along the vector dimension first.
  Item,
  /// The work-item's place in its vector, and the vector's width.
  Lane,
  LaneCount,
  /// How many lanes of a masked vector body hold a work-item.
  ActiveLanes,
  /// Pointers: `abi::Launch::host`, then the memory for what each work-item keeps across barriers.
  Host,
  Context,
  /// What the whole group keeps across barriers: as the region found it, and as it leaves it.
  StateIn,
  StateOut,
  FirstArgument,
};

constexpr unsigned indexOf(Param param, unsigned offset = 0) { return static_cast<unsigned>(param) + offset; }

inline llvm::Argument* paramOf(const llvm::Function& function, Param param, unsigned offset = 0) {
  return function.getArg(indexOf(param, offset));
}

/// Whether the function's work depends on the work-item's place along `dimension`.
bool usesDimension(const llvm::Function& function, unsigned dimension);

/// Whether the function tells the groups along `dimension` apart.
bool usesGroups(const llvm::Function& function, unsigned dimension);

bool usesLocalMemory(const llvm::Function& function);

/// The bytes of the private variables of a function, and of its routines, that are still in memory.
uint64_t privateMemorySize(const llvm::Function& function);

/// Empty unless the instruction calls a function.
llvm::StringRef calleeName(const llvm::Instruction& instruction);

bool isBarrier(const llvm::Instruction& instruction);
bool hasBarriers(const llvm::Function& function);

bool isPipeCall(const llvm::Instruction& instruction);

bool isImportedMath(const llvm::Instruction& instruction);
/// Of four pairs of bytes, in each element of its operands.
bool isDotProduct(const llvm::Instruction& instruction);
/// All lanes of a vector get one reading.
bool readsClock(const llvm::Instruction& instruction);
/// The one of those that is written out in the end, rather than imported.
bool isReciprocalRoot(const llvm::Instruction& instruction);

/// The operations through which the work-items of a sub-group see each other.
enum class CrossLane : uint8_t { None, Ballot, Shuffle, Barrier };
CrossLane crossLaneKind(const llvm::Instruction& instruction);
inline bool isSubGroupBarrier(const llvm::Instruction& call) {
  return crossLaneKind(call) == CrossLane::Barrier;
}

bool usesSubGroups(const llvm::Function& function);

/// Marks a branch that neighbouring work-items nearly always take together.
constexpr llvm::StringLiteral coherentBranchTag = "weft.coherent";

/// Marks a fused multiply-add that the source spells with operators.
constexpr llvm::StringLiteral contractedTag = "weft.contracted";

/// A call in a region's jammed body, before any effect. If its operand holds in any lane, the body gives up.
inline bool isGiveUp(const llvm::Instruction& call) { return calleeName(call) == primitive::giveUp; }

inline bool isCount(const llvm::Instruction& call) { return calleeName(call) == primitive::count; }
/// In counted code: how many iterations of the loop were made into one that loads a tile.
constexpr llvm::StringLiteral tiledLoopTag = "weft.tiled";

} // namespace weft::compiler
