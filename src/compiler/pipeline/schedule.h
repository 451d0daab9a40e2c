// How a kernel's work-items fill vectors. The choosers in `compiler/schedule` write this, and passes apply
// it.
#pragma once

#include "compiler/analysis/item_function.h"

namespace weft::compiler {

struct Schedule {
  /// Rows, and so vectors, lie along this dimension.
  unsigned dimension = 0;
  /// As in `image::CpuCode`.
  bool fusesGroups = false;
  bool prefersStrips = false;
  /// The kernel uses more than one dimension.
  bool isTiled = false;
  /// The widest vector that the rows are expected to fill.
  unsigned widestRow = maxLanes;
  /// The kernel's own short vectors are taken apart into components.
  bool splitsVectors = false;
  /// Loops in which each work-item walks a row of its own load tiles.
  bool tilesRows = false;
  /// Or their iterations will fill vectors, which merged accesses would prevent.
  bool fillsRowVectors = false;
  /// Of every region, unless the kernel has a fixed width; 0 lets each choose.
  unsigned width = 0;
  /// As in `image::ScheduleChoice`.
  bool prefetches = false;
  bool interchanges = false;

  /// The dimension along which one row follows another.
  unsigned nextDimension() const { return dimension == 0 ? 1 : 0; }
};

struct RegionSchedule {
  /// Of the main body, which is the scalar region itself at 1. Zero if there is only a masked body.
  unsigned width = 1;
  /// Of the body that runs where the main one does not fit or gives up. Zero in scalar code.
  unsigned maskedWidth = 0;
  /// The region does the same for every work-item, so one run serves the group.
  bool runsOnce = false;
  /// If above 1, a third body runs this many rows at once, with `jammedWidth` work-items of each.
  unsigned rows = 1;
  unsigned jammedWidth = 0;
  /// Beside the vector bodies, the scalar region runs a work-item that is alone in its vector.
  bool runsLoneItems = false;

  bool hasScalarBody() const { return (!maskedWidth && !runsOnce) || runsLoneItems; }
};

} // namespace weft::compiler
