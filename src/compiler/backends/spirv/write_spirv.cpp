// LLVM's own back end for SPIR-V is not used, since it makes wrong and invalid modules of ordinary kernels.
#include "compiler/backends/spirv/write_spirv.h"

#include "base/os/files.h"
#include "compiler/backends/spirv/operation.h"
#include "compiler/backends/spirv/prepare_module.h"
#include "compiler/backends/spirv/write_function.h"
#include "compiler/common/components.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/common/primitives.h"
#include "compiler/common/source_names.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Support/PrettyStackTrace.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using namespace spirv;

/// The specification's limit.
constexpr size_t mostVariables = 65535;

uint32_t numberIn(const MDOperand& operand) { return mdconst::extract<ConstantInt>(operand)->getZExtValue(); }

void refuseRecursion(Module& module, Binary& binary) {
  CallGraph calls(module);
  for (auto cycle = scc_begin(&calls); !cycle.isAtEnd(); ++cycle)
    if (const Function* function = cycle->front()->getFunction(); function && cycle.hasCycle())
      binary.refuse("the recursion of '" + sourceNameOf(*function) + "'");
}

void refuseFpgaDialect(const Module& module, Binary& binary) {
  if (any_of(module.globals(), fpga::channelOf)) binary.refuse("channels");
  for (const Function& function : module) {
    if (function.hasFnAttribute(fpga::autorunAttribute)) binary.refuse("autorun kernels");
    for (const Argument& argument : function.args())
      if (function.getAttributes().hasParamAttr(argument.getArgNo(), fpga::blockingAttribute))
        binary.refuse("blocking pipes");
  }
}

Error refuseEnqueue(const Module& module) {
  auto isQueue = [](const MDOperand& type) { return cast<MDString>(type)->getString() == "queue_t"; };
  for (const Function& function : module) {
    const MDNode* types = function.getMetadata("kernel_arg_base_type");
    if (primitive::takesBlock(function.getName()) || (types && any_of(types->operands(), isQueue)))
      return createStringError("Weft cannot write SPIR-V for device-side enqueue");
  }
  return Error::success();
}

/// The operand of `VecTypeHint`: the count, above a number for char, short, int, long, half, float or double.
uint32_t typeHint(const Type* type) {
  uint32_t scalar = Log2_32(type->getScalarSizeInBits() / 8) + (type->isFPOrFPVectorTy() ? 3 : 0);
  return componentCount(type) << 16 | scalar;
}

void writeExecutionModes(const Function& kernel, Id id, Binary& binary) {
  auto add = [&](spv::ExecutionMode mode, Words operands) {
    operands.insert(operands.begin(), {id, mode});
    binary.add(Section::ExecutionModes, spv::OpExecutionMode, operands);
  };
  // What the source lets the compiler contract is written as `mad`.
  add(spv::ExecutionModeContractionOff, {});
  for (auto [name, mode] : {std::pair{"reqd_work_group_size", spv::ExecutionModeLocalSize},
                            {"work_group_size_hint", spv::ExecutionModeLocalSizeHint},
                            {"intel_reqd_sub_group_size", spv::ExecutionModeSubgroupSize}})
    if (const MDNode* sizes = kernel.getMetadata(name)) {
      if (mode == spv::ExecutionModeSubgroupSize) binary.require(spv::CapabilitySubgroupDispatch);
      add(mode, Words(map_range(sizes->operands(), numberIn)));
    }
  if (const MDNode* hint = kernel.getMetadata("vec_type_hint"))
    add(spv::ExecutionModeVecTypeHint, {typeHint(cast<ValueAsMetadata>(hint->getOperand(0))->getType())});
  if (kernel.hasFnAttribute(initialiserAttribute)) {
    binary.requireVersion(1);
    add(spv::ExecutionModeInitializer, {});
  }
}

/// SPIR-V has no place for what `clGetKernelArgInfo` tells, so Khronos's translator keeps it in strings.
void writeArgumentInfo(const Function& kernel, Binary& binary) {
  for (StringRef list : {"kernel_arg_type", "kernel_arg_type_qual"}) {
    const MDNode* entries = kernel.getMetadata(list);
    if (!entries || kernel.arg_empty()) continue;
    std::string text = (list + "." + kernel.getName() + ".").str();
    for (const MDOperand& entry : entries->operands()) text += cast<MDString>(entry)->getString().str() + ',';
    binary.add(Section::Strings, spv::OpString, withString({binary.newId()}, text));
  }
}

void writeEntryPoint(const Function& kernel, ArrayRef<Id> inputs, Declarations& declarations,
                     Binary& binary) {
  Id id = declarations.function(kernel);
  Words operands = withString({spv::ExecutionModelKernel, id}, kernel.getName());
  append_range(operands, inputs);
  binary.add(Section::EntryPoints, spv::OpEntryPoint, operands);
  writeExecutionModes(kernel, id, binary);
  writeArgumentInfo(kernel, binary);
  for (const Argument& argument : kernel.args())
    if (!hasNativeWidth(argument.getType()) && !argument.getType()->isIntegerTy(128))
      binary.refuse("the type of argument " + Twine(argument.getArgNo()) + " of '" + kernel.getName() + "'");
}

void writeSourceLanguage(const Module& module, Binary& binary) {
  const NamedMDNode* versions = module.getNamedMetadata("opencl.ocl.version");
  if (!versions || versions->getNumOperands() == 0) return;
  const MDNode* version = versions->getOperand(0);
  binary.add(Section::Strings, spv::OpSource,
             {spv::SourceLanguageOpenCL_C,
              100'000 * numberIn(version->getOperand(0)) + 1000 * numberIn(version->getOperand(1))});
}

} // namespace

Expected<std::string> writeSpirv(Module& module) {
  PrettyStackTraceString stage("Writing SPIR-V");
  Binary binary;
  refuseFpgaDialect(module, binary);
  if (Error error = refuseEnqueue(module)) return error;
  if (!binary.hasRefused()) prepareModule(module, binary);
  binary.place = {};
  refuseRecursion(module, binary);
  if (module.global_size() > mostVariables) binary.refuse(Twine(module.global_size()) + " variables");
  if (binary.hasRefused()) return binary.finish();

  Declarations declarations(module, binary);
  writeSourceLanguage(module, binary);
  Words inputs;
  for (const GlobalVariable& variable : module.globals()) {
    Id id = declarations.variable(variable);
    if (variable.getAddressSpace() == inputSpace) inputs.push_back(id);
  }
  for (const Function& function : module) {
    if (function.isIntrinsic() || function.getName() == operationName) continue;
    writeFunction(function, declarations, binary);
    if (function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration())
      writeEntryPoint(function, inputs, declarations, binary);
    else
      declarations.link(declarations.function(function), function);
  }
  return binary.finish();
}

} // namespace weft::compiler
