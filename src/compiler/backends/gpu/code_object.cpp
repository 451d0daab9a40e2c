#include "compiler/backends/gpu/code_object.h"

#include "compiler/backends/codegen.h"
#include "compiler/backends/linker.h"

using namespace llvm;

namespace weft::compiler {
namespace {

/// LLVM's default is version 6, which ROCm 6.0 does not know.
constexpr uint32_t codeObjectVersion = 500;

} // namespace

Error describeCodeObject(Lowering& lowering) {
  if (!lowering.machine.getTargetTriple().isAMDGCN()) return Error::success();
  lowering.module.setModuleFlag(Module::Error, "amdhsa_code_object_version", codeObjectVersion);
  for (Function& function : lowering.module) {
    if (function.isDeclaration()) continue;
    // Otherwise the stack counts as dynamic, and HIP cuts it to 16 KiB.
    function.setDoesNotRecurse();
    // HIP sets up each of these that a kernel may use, and the first needs atomics on the bus.
    for (StringRef unused : {"amdgpu-no-hostcall-ptr", "amdgpu-no-heap-ptr", "amdgpu-no-default-queue",
                             "amdgpu-no-completion-action", "amdgpu-no-multigrid-sync-arg"})
      function.addFnAttr(unused);
  }
  return Error::success();
}

Expected<std::string> makeCodeObject(Module& module, TargetMachine& machine) {
  Expected<std::string> object = generateCode(module, machine, CodeGenFileType::ObjectFile);
  if (!object) return object;
  return runLinker("elf64_amdgpu", *object, {"--no-undefined"});
}

} // namespace weft::compiler
