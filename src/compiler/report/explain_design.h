#pragma once

#include "compiler/report/decisions.h"

namespace weft::compiler {

/// Puts a design into words, as the selected kernel's report.
void explainDesign(const KernelDesign& design, std::optional<BuiltKernel> built, Decisions& decisions);

} // namespace weft::compiler
