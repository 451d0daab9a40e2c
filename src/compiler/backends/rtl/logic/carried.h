// Values that one iteration leaves for later ones.
#pragma once

#include "compiler/backends/rtl/logic/wire.h"

namespace weft::compiler::rtl {

/// It keeps the static value `first` until `closeCarried` says otherwise.
Wire openCarried(Wire first);
/// A choice between a new value and the old one becomes part of the register's enable.
void closeCarried(Wire carried, Wire next, Wire enable);

/// Where `value` adds many terms to `base`, one after the other, sums the terms first. So for bitwise logic.
Wire shortenAccumulation(Wire value, Wire base);

/// A recurrence through a shift register has as many iterations to finish as the register is long. This lets
/// its start read the register through an `Ahead` node, many stages before its end writes it.
void readShiftRegistersAhead(Graph& graph);

} // namespace weft::compiler::rtl
