#include "compiler/passes/regions/jam_rows.h"

#include "compiler/passes/regions/jam_items.h"

#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
void jamRows(Kernel& kernel, Lowering& lowering) {
  for (Region& region : kernel.regions) {
    if (region.schedule.rows == 1) continue;
    ValueToValueMapTy clones;
    region.jammed = CloneFunction(region.function, clones);
    region.jammed->setName(region.function->getName() + ".rows" + Twine(region.schedule.rows));
    const Function& function = *region.jammed;
    unsigned dimension = kernel.schedule.nextDimension();
    auto offsetIds = [&](IRBuilder<>& builder, uint64_t number, JammedItem& row) {
      Value* distance = builder.getInt64(number);
      for (Value* id :
           {paramOf(function, Param::LocalId, dimension), paramOf(function, Param::GlobalId, dimension)})
        row[id] = builder.CreateNUWAdd(id, distance);
      Value* item = paramOf(function, Param::Item);
      Value* rowLength = paramOf(function, Param::LocalSize, kernel.schedule.dimension);
      if (kernel.regions.size() > 1)
        row[item] = builder.CreateNUWAdd(item, builder.CreateNUWMul(distance, rowLength));
    };
    jamItems(lowering.optimiser.shapes(*region.jammed, {dimension, true}), region.schedule.rows, offsetIds);
    lowering.optimiser.forget(*region.jammed);
  }
}

} // namespace weft::compiler
