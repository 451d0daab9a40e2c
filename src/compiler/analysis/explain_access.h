#pragma once

#include "compiler/analysis/shape_analysis.h"
#include "compiler/report/report.h"

namespace weft::compiler {

/// Whether this is a load or store of memory that work-items share.
bool isReportedAccess(const llvm::Instruction& instruction);

/// The argument or variable that an address lies in; empty if that is not known.
std::string bufferOf(const llvm::Value* address);

/// How neighbouring work-items' addresses lie, and why. `bits` is one work-item's.
AccessReport explainAccess(const llvm::Instruction& access, const ShapeAnalysis& shapes);

/// Leaves on an access why it could not be merged with its neighbours, for `explainAccess` to find.
void noteRefusedMerge(llvm::Instruction& access, Cause cause, const llvm::Twine& reason);

} // namespace weft::compiler
