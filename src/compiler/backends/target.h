// Everything that code can be generated for.
#pragma once

#include "compiler/pipeline/pipeline.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

/// The FPGA target's code is the host CPU's, for the emulator; its report is of the hardware, which `Rtl`
/// writes as Verilog.
enum class TargetKind : uint8_t { Cpu, Fpga, Rtl, Nvptx, Amdgcn };

struct Target {
  TargetKind kind;
  /// Lasts as long as the process.
  llvm::TargetMachine* machine;
  /// As `image::NativeCode::features`.
  std::vector<std::string> features;

  /// For reports: the family and the model.
  std::string name() const;
  llvm::ArrayRef<NamedPass> pipeline() const;
  /// A GPU has the defaults.
  VectorUnit vectorUnit() const;
  bool isFpga() const { return kind == TargetKind::Fpga || kind == TargetKind::Rtl; }
  bool isGpu() const { return kind == TargetKind::Nvptx || kind == TargetKind::Amdgcn; }
};

inline bool namesGpu(llvm::StringRef name) { return name.starts_with("nvptx") || name.starts_with("amdgcn"); }

/// `name` is `fpga`, `rtl`, `nvptx[:sm_NN]`, `amdgcn[:gfxNNN[:waveNN]]`, or as for `findCpuTarget`.
llvm::Expected<Target> findTarget(llvm::StringRef name, bool optimise);

/// Moves a `spir64` module to `machine`. Types keep their layout, pointers their address spaces, and kernels
/// their calling convention.
void retarget(llvm::Module& module, const llvm::TargetMachine& machine);

} // namespace weft::compiler
