// The CPUs that code can be generated for.
#pragma once

#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

struct CpuTarget {
  std::unique_ptr<llvm::TargetMachine> machine;
  /// Every instruction-set extension that `machine` may use, as for `NativeCode::features`.
  std::vector<std::string> features;
};

/// `name` is `host`, an x86-64 level such as `x86-64-v3`, `aarch64[:CPU][:sveBITS]`, or a result of
/// `image::exactTarget`. A target lasts as long as the process.
llvm::Expected<CpuTarget&> findCpuTarget(llvm::StringRef name, bool optimise);

} // namespace weft::compiler
