#include "compiler/frontend/spirv/adapt_translation.h"

#include "compiler/common/address_space.h"
#include "compiler/common/loose_types.h"
#include "compiler/common/module_flags.h"
#include "compiler/common/opaque_types.h"
#include "compiler/frontend/blocks.h"
#include "compiler/frontend/spirv/bind_builtins.h"
#include "compiler/frontend/spirv/dot_instructions.h"
#include "compiler/frontend/spirv/name_spaces.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <spirv/unified1/spirv.hpp>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace weft::compiler {
namespace {

/// Translators leave lifetimes in forms that are no longer valid, and nothing reads annotations.
void dropMarkers(Module& module) {
  for (Function& function : make_early_inc_range(module)) {
    StringRef name = function.getName();
    if (!name.starts_with("llvm.lifetime.") && !(name.starts_with("llvm.") && name.contains("annotation")) &&
        !name.starts_with("llvm.experimental.noalias"))
      continue;
    for (User* call : make_early_inc_range(function.users())) {
      if (!call->use_empty()) call->replaceAllUsesWith(call->getOperand(0));
      cast<Instruction>(call)->eraseFromParent();
    }
    function.eraseFromParent();
  }
  if (GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations"))
    annotations->eraseFromParent();
}

/// There may be a `printf` for each address space of the format, and for each list of arguments.
void unifyPrintf(Module& module) {
  SmallVector<CallInst*> calls;
  for (Function& function : module)
    if (StringRef name = function.getName();
        function.isDeclaration() && (name.split('.').first == "printf" || name.starts_with("_Z6printf"))) {
      for (User* call : function.users()) calls.push_back(cast<CallInst>(call));
      function.setName("");
    }
  for (CallInst* call : calls) {
    IRBuilder<> builder(call);
    Type* format = builder.getPtrTy(ConstantSpace);
    auto arguments = to_vector_of<Value*>(call->args());
    arguments[0] = builder.CreateAddrSpaceCast(arguments[0], format);
    call->replaceAllUsesWith(builder.CreateCall(
        module.getOrInsertFunction("printf", FunctionType::get(builder.getInt32Ty(), format, true)),
        arguments));
    call->eraseFromParent();
  }
}

/// Fuses here, as Clang does, so that every variant of the code rounds alike.
void fuseMultiplyAdd(Instruction& sum) {
  bool subtracts = sum.getOpcode() == Instruction::FSub;
  if (!subtracts && sum.getOpcode() != Instruction::FAdd) return;
  for (unsigned side : {0, 1}) {
    Value* left = nullptr;
    Value* right = nullptr;
    if (!match(sum.getOperand(side), m_OneUse(m_FMul(m_Value(left), m_Value(right))))) continue;
    IRBuilder<> builder(&sum);
    builder.setFastMathFlags(sum.getFastMathFlags());
    Value* addend = sum.getOperand(1 - side);
    if (subtracts) (side ? left : addend) = builder.CreateFNeg(side ? left : addend);
    sum.replaceAllUsesWith(builder.CreateIntrinsic(sum.getType(), Intrinsic::fmuladd, {left, right, addend}));
    sum.eraseFromParent();
    return;
  }
}

/// A kernel with the execution mode `Initializer` runs the constructors of variables.
void listConstructors(Module& module) {
  const NamedMDNode* modes = module.getNamedMetadata("spirv.ExecutionMode");
  if (!modes) return;
  for (const MDNode* mode : modes->operands()) {
    auto* kernel = mdconst::dyn_extract_or_null<Function>(mode->getOperand(0));
    if (!kernel ||
        !mdconst::extract<ConstantInt>(mode->getOperand(1))->equalsInt(spv::ExecutionModeInitializer))
      continue;
    kernel->setCallingConv(CallingConv::SPIR_FUNC);
    kernel->setLinkage(GlobalValue::InternalLinkage);
    appendToGlobalCtors(module, kernel, /*Priority=*/UINT16_MAX);
  }
}

/// Casts between SPIR-V's pointer types would hide that two addresses are the same.
void dropPointerCasts(Function& function) {
  for (Instruction& cast : make_early_inc_range(instructions(function))) {
    if (!isa<BitCastInst>(cast) || cast.getType() != cast.getOperand(0)->getType()) continue;
    cast.replaceAllUsesWith(cast.getOperand(0));
    cast.eraseFromParent();
  }
}

bool isKernel(const Function& function) { return function.getCallingConv() == CallingConv::SPIR_KERNEL; }

void nameArguments(Function& kernel) {
  if (kernel.hasMetadata("kernel_arg_name")) return;
  auto names = to_vector(map_range(kernel.args(), [&](const Argument& argument) -> Metadata* {
    return MDString::get(kernel.getContext(), argument.getName());
  }));
  kernel.setMetadata("kernel_arg_name", MDNode::get(kernel.getContext(), names));
}

} // namespace

Error adaptTranslation(Module& module, const BuildOptions& options) {
  // Only a kernel can forbid contraction, and it does so for the functions that it is linked with too.
  bool mayContract = module.getNamedMetadata("opencl.enable.FP_CONTRACT") && any_of(module, isKernel);
  bool isExact = is_contained(options.clangArguments, "-cl-fp32-correctly-rounded-divide-sqrt");
  bool hasUniformGroups = is_contained(options.clangArguments, "-cl-uniform-work-group-size");
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
  if (isExact) module.addModuleFlag(Module::Max, exactRootsFlag, 1);
  module.addModuleFlag(Module::Max, looseTypesFlag, 1);
  listConstructors(module);
  stripNonLineTableDebugInfo(module);
  dropMarkers(module);
  unifyPrintf(module);
  // SYCL's compiler adds a stand-in that tells nobody.
  if (Function* report = module.getFunction("__devicelib_assert_fail")) report->deleteBody();
  lowerOpaqueTypes(module);
  hideBlocks(module);
  bindDotInstructions(module);
  for (Function& function : module) {
    if (function.isIntrinsic()) continue;
    // Whether a function may wait for other work-items is not known until the library is linked.
    function.setConvergent();
    for (auto kind : {Attribute::OptimizeNone, Attribute::NoInline}) function.removeFnAttr(kind);
    if (isKernel(function)) {
      function.addFnAttr("uniform-work-group-size", hasUniformGroups ? "true" : "false");
      nameArguments(function);
    }
    dropPointerCasts(function);
    nameAddressSpaces(function);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      // These would claim that other work-items leave memory alone across a barrier.
      instruction.setMetadata(LLVMContext::MD_alias_scope, nullptr);
      instruction.setMetadata(LLVMContext::MD_noalias, nullptr);
      if (!isExact && instruction.getOpcode() == Instruction::FDiv &&
          instruction.getType()->getScalarType()->isFloatTy())
        instruction.setMetadata(LLVMContext::MD_fpmath, MDBuilder(module.getContext()).createFPMath(2.5));
      if (mayContract) fuseMultiplyAdd(instruction);
    }
  }
  return bindBuiltins(module);
}

} // namespace weft::compiler
