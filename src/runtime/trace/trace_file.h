// The file that WEFT_TRACE names.
#pragma once

#include "runtime/trace/trace_events.h"

namespace weft::trace {

/// Whether WEFT_TRACE was set when this was first asked.
bool isOn();

/// Requires `isOn`. The file is whole JSON before and after. A file that cannot be written is reported once,
/// on standard error.
void write(const EventList& list);

} // namespace weft::trace
