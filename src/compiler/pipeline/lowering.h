#pragma once

#include "compiler/analysis/vector_unit.h"
#include "compiler/pipeline/kernel.h"
#include "compiler/pipeline/optimiser.h"
#include "compiler/report/decisions.h"

#include <map>

namespace weft::compiler {

struct CodeOptions {
  /// The number of work-items in a vector: 0 lets the compiler choose, and 1 keeps all code scalar.
  unsigned width = 0;
  bool optimise = true;
  image::Variant variant;
  /// The variant's, or else that of the build options.
  image::ScheduleChoice schedule{};
  /// The build options say so, whatever else they relax.
  bool mayFlushDenormals = false;
  /// Fill in `image::TuningCode::alternatives`.
  bool wantsAlternatives = false;
};

/// One module on its way to one target: all that a pass is given.
struct Lowering {
  llvm::Module& module;
  llvm::TargetMachine& machine;
  /// A GPU's has the defaults.
  VectorUnit unit;
  CodeOptions options;
  /// Gets the imports and the channels, and at the end the kernels' `code`.
  image::NativeCode& native;
  Decisions& decisions;
  Optimiser optimiser{machine};
  std::vector<Kernel> kernels{};
  /// What the cost model has found for a vector of some width.
  std::map<std::tuple<const llvm::Function*, Scope, unsigned>, double> routineCosts{};

  /// Later decisions belong to this one of `kernels`.
  void selectKernel(size_t index) {
    decisions.selectKernel(decisions.kernels().size() - kernels.size() + index);
  }
};

/// Whether passes whose time grows faster than the code should leave an entry point alone.
inline bool isHuge(const llvm::Function& entry) { return entry.getInstructionCount() > 8000; }

/// Requires a GPU.
inline unsigned warpSizeOf(const llvm::TargetMachine& machine) {
  return machine.getTargetFeatureString().contains("+wavefrontsize64") ? 64 : 32;
}

} // namespace weft::compiler
