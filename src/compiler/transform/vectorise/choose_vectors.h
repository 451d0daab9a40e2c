// Decides how a kernel's work-items fill vectors, and records why.
#pragma once

#include "compiler/analysis/costs.h"
#include "compiler/transform/regions/work_item_loops.h"

namespace weft::compiler {

class VectorChooser {
public:
  /// A `forcedWidth` of 0 leaves the widths to the cost model, and 1 keeps all code scalar.
  VectorChooser(const VectorUnit& unit, unsigned forcedWidth, Optimiser& optimiser, Decisions& decisions)
      : unit(unit), forcedWidth(forcedWidth), optimiser(optimiser), decisions(decisions) {}

  /// Chooses the dimension of the vectors and whether groups are fused, and takes the kernel's own short
  /// vectors apart if that is cheaper than keeping them whole. May replace `kernel.function`. Requires:
  /// private memory is laid out.
  RowLayout chooseRows(ItemKernel& kernel);
  /// Whether possible aliasing kept `chooseRows` from merging accesses.
  bool missedMerges() const { return metAliasing; }

  /// Chooses the region's widths and builds its bodies.
  RegionBodies buildBodies(const Region& region, unsigned number);

private:
  struct Choice {
    unsigned width;
    unsigned nativeWidth;
    double cost;
    double scalarCost;
  };

  unsigned chooseDimension(const ItemKernel& kernel);
  bool rowsShareColumns(llvm::Function& function);
  /// As `tileRowWalks`, unless scalar work-items with vectors along their rows are cheaper.
  bool chooseTiles(llvm::Function& function);
  void chooseShortVectorForm(ItemKernel& kernel);
  Choice chooseWidth(const ShapeAnalysis& shapes);
  /// Reports the choice, and returns `bodies`. `shapes` is the analysis that it was made from, if any.
  RegionBodies explain(const Region& region, unsigned number, RegionBodies bodies, Cause cause,
                       const llvm::Twine& reason, const ShapeAnalysis* shapes = nullptr);

  const VectorUnit& unit;
  unsigned forcedWidth;
  Optimiser& optimiser;
  Decisions& decisions;
  RowLayout rows;
  bool metAliasing = false;
  unsigned subGroupWidth = 0;
  /// The widest vector that the kernel's rows are expected to fill.
  unsigned widestRow = maxLanes;
};

} // namespace weft::compiler
