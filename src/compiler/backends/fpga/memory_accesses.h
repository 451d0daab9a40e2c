// The loads and stores of an unrolled kernel, before any are merged.
#pragma once

#include "compiler/backends/fpga/addresses.h"
#include "compiler/common/fpga_design.h"

#include <llvm/Analysis/AliasAnalysis.h>

namespace weft::compiler::fpga {

struct Access {
  const llvm::Instruction* instruction = nullptr;
  const llvm::Loop* loop = nullptr;
  /// The argument or variable, or else the pointer at which the search for one ended.
  const llvm::Value* object = nullptr;
  Polynomial address;
  /// Equal for addresses that differ by a constant.
  unsigned base = 0;
  /// Equal for accesses with no loop, barrier or fence between them. Branches become predicates, and part
  /// nothing.
  unsigned stage = 0;
  unsigned space = 0;
  int64_t bytes = 0;
  unsigned elements = 1;
  bool isStore = false;
  bool isVolatile = false;
  bool isAtomic = false;
  /// It stands for all the copies in an implied loop.
  bool isImplied = false;
  /// It stands for the accesses of several work-items.
  bool spansLanes = false;
  /// The built-in that made the access, without its leading underscores.
  llvm::StringRef request;

  int64_t begin() const { return address.constant; }
  int64_t end() const { return address.constant + bytes; }
  bool isOnChip() const;
  std::string buffer() const;
  AccessName name() const;
};

/// Moves each request for a kind of unit from its call onto its access.
void attachUnitRequests(llvm::Function& function);

/// In the order of the source: a loop's blocks come before what follows it.
std::vector<const llvm::BasicBlock*> blocksInOrder(const llvm::Function& kernel, const llvm::LoopInfo& loops);

/// Of a kernel's argument that shares its memory with no other argument or variable.
constexpr llvm::StringLiteral distinctAttribute = "weft.distinct";
/// Metadata on the accesses of work-items that run side by side: `!{group, work-item}`, for any two nodes.
constexpr llvm::StringLiteral laneTag = "weft.lane";

class MemoryAccesses {
public:
  MemoryAccesses(const llvm::Function& kernel, const llvm::LoopInfo& loops, Addresses& addresses,
                 llvm::AAResults& aliases);

  /// Forgets those of constant tables, and of private variables that fit registers.
  void dropRegisters(const llvm::LoopInfo& loops);

  /// In program order.
  llvm::ArrayRef<Access> all() const { return accesses; }

  /// The accesses that implied loops make to arrays that fit registers.
  llvm::ArrayRef<Access> ofRegisters() const { return registers; }

  bool mayShareBuffer(const Access& first, const Access& second) const;
  /// Within one iteration of the loops around both.
  bool mayOverlap(const Access& first, const Access& second) const;

private:
  void collect(const llvm::Instruction& instruction, Access access, Addresses& addresses);

  llvm::AAResults& aliases;
  std::vector<Access> accesses;
  std::vector<Access> registers;
  std::map<std::map<Term, int64_t>, unsigned> bases;
  mutable llvm::DenseMap<std::pair<const llvm::Value*, const llvm::Value*>, bool> sharing;
};

} // namespace weft::compiler::fpga
