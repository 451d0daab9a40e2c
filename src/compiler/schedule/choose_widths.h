#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

struct WidthChoice {
  /// 1 for scalar code.
  unsigned width;
  /// The width that fills one register.
  unsigned nativeWidth;
  /// Cycles for a work-item.
  double cost;
  double scalarCost;
  /// It is wider than its size would otherwise allow.
  bool isEnlarged = false;
};

/// For the code that `shapes` describes, which is all or part of `kernel`.
WidthChoice chooseWidth(const ShapeAnalysis& shapes, const Kernel& kernel, Lowering& lowering);

/// Fills in the schedule of each region, and reports why.
void chooseWidths(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
