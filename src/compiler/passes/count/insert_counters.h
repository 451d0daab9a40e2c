#pragma once

#include "compiler/pipeline/lowering.h"

namespace weft::compiler {

/// For the counted variant. Puts calls of `primitive::count` in the regions and their routines, and says in
/// `KernelCode::counters` what each stands for. The schedule is settled by then, and shapes and guards ignore
/// the calls, so what is counted is what the plain variant does.
void insertCounters(Kernel& kernel, Lowering& lowering);

} // namespace weft::compiler
