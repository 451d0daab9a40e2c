// A kernel on its way to becoming an entry point: what passes hand on besides the IR.
#pragma once

#include "compiler/pipeline/context_layout.h"
#include "compiler/pipeline/schedule.h"
#include "image/image.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace weft::compiler {

/// How far a kernel has come. Each stage has all that the earlier ones ensure.
enum class Stage : uint8_t {
  /// As the front end made it.
  Source,
  /// It calls nothing that has a body, other than routines.
  Inlined,
  /// An item function.
  Item,
  /// Its needs of memory are known.
  Measured,
  /// Its private memory is laid out.
  LaidOut,
  /// Its rows have their dimension.
  Rows,
  /// It is cut at its barriers.
  Regions,
  /// Each region has its widths.
  Scheduled,
  /// And its bodies.
  Vectorised,
  Entry,
};

enum class ItemOrder : uint8_t {
  /// Work-items may run in any order.
  Any,
  /// They run group by group, in the order of their linear local ids.
  Linear,
  /// So, and vectors run on from one row into the next.
  Flat,
};

/// A value that the whole group shares has one slot in the group's state; any other has an array in the
/// context.
struct Slot {
  llvm::Type* type;
  uint64_t offset;
  bool isShared;

  bool operator==(const Slot&) const = default;
};

/// All that one work-item can run from the kernel's start, or from a barrier, up to the next.
struct Region {
  llvm::Function* function = nullptr;
  llvm::DILocation* start = nullptr;
  /// The regions that may follow.
  llvm::SmallVector<unsigned, 2> successors;
  /// The slots of the group's state that the region may write.
  llvm::SmallVector<Slot> written;
  RegionSchedule schedule;
  /// The bodies that the schedule asks for.
  llvm::Function* main = nullptr;
  llvm::Function* masked = nullptr;
  /// It holds one work-item of each row until it is vectorised.
  llvm::Function* jammed = nullptr;
};

/// A new member also goes in `kernel_metadata.cpp`.
struct Kernel {
  image::KernelInfo info;
  /// What the runtime will be told.
  image::KernelCode code;
  Stage stage = Stage::Source;
  /// The source's function, the item function or the entry point; null while there are regions instead. After
  /// the kernel's arguments, an item function takes a pointer to each `local` variable.
  llvm::Function* function = nullptr;
  /// The kernel's debug information, which belongs to no function until the entry point takes it.
  llvm::DISubprogram* subprogram = nullptr;

  llvm::SmallVector<uint64_t> localOffsets;
  /// Known at build time; zeros otherwise.
  std::array<uint32_t, 3> localSize{};
  std::array<uint32_t, 3> globalSize{};
  bool hasUniformGroups = false;
  /// No id or size is above this.
  uint64_t idLimit = 0;
  /// The size of the type in `vec_type_hint`, if any.
  uint64_t hintedVectorBits = 0;
  /// Pointer parameters that alias no other within a region.
  llvm::SmallVector<unsigned> restricted;

  /// It has collectives, locks or channels, which need work-items to take their turns by id on a CPU.
  bool needsOrder = false;
  ItemOrder order = ItemOrder::Any;
  /// The width that the options or the device demand; 0 leaves it to the cost model.
  unsigned forcedWidth = 0;
  /// The width that the kernel's sub-groups need every region to have; 0 if it uses none.
  unsigned subGroupWidth = 0;
  /// It would be right to take buffers that do not overlap as `restrict`.
  bool mayUseDistinctBuffers = false;
  /// The source computes with vectors of its own.
  bool hasShortVectors = false;
  /// On a GPU: nothing but its ids ties a work-item to its group.
  bool mayRegroup = false;

  Schedule schedule;
  ContextLayout context;
  std::vector<Region> regions;
  /// The size of the group's state. It starts with an `i32` in which a work-item that reaches a barrier
  /// leaves the number of the next region; region 0 is the start, and never comes again.
  uint64_t stateBytes = 8;

  /// The function's parameter for one of the kernel's arguments; null if there is no such argument.
  llvm::Argument* argument(uint64_t index) const {
    if (index >= info.arguments.size()) return nullptr;
    return function->getArg((stage < Stage::Item ? 0 : indexOf(Param::FirstArgument)) + index);
  }
  /// The width of every region, or 0 if the cost model chooses.
  unsigned fixedWidth() const {
    return subGroupWidth ? subGroupWidth : forcedWidth ? forcedWidth : schedule.width;
  }
  /// Whether the work-items would do the same however they were grouped, given the same ids.
  bool sharesNothing() const {
    return order == ItemOrder::Any && !hasBarriers(*function) && !usesLocalMemory(*function);
  }
  /// For a kernel whose work-items exchange data through its pointers within a region.
  void forgetRestrict() {
    for (unsigned parameter : std::exchange(restricted, {}))
      function->removeParamAttr(parameter, llvm::Attribute::NoAlias);
  }
};

} // namespace weft::compiler
