#include "compiler/frontend/kernel_info.h"

#include "abi/cpu.h"
#include "compiler/common/address_space.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/frontend/blocks.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler {
namespace {

uint32_t numberAt(const MDNode& node, unsigned index) {
  return mdconst::extract<ConstantInt>(node.getOperand(index))->getZExtValue();
}

/// The argument's entry in one of Clang's `kernel_arg_*` lists.
StringRef textOf(const Argument& argument, StringRef list) {
  const MDNode* node = argument.getParent()->getMetadata(list);
  return node ? cast<MDString>(node->getOperand(argument.getArgNo()))->getString() : "";
}

image::ArgumentKind kindOf(const Argument& argument) {
  using enum image::ArgumentKind;
  if (textOf(argument, "kernel_arg_type_qual").contains("pipe")) return Pipe;
  if (auto* opaque = dyn_cast<TargetExtType>(argument.getType()))
    return opaque->getName() == "spirv.Sampler"   ? Sampler
           : opaque->getName().ends_with("Image") ? Image
                                                  : Value;
  if (!argument.getType()->isPointerTy() || argument.hasByValAttr()) return Value;
  // From SPIR-V, handles come as pointers.
  StringRef type = textOf(argument, "kernel_arg_base_type");
  if (type == "sampler_t") return Sampler;
  if (type == "queue_t" || type == "opencl.queue_t") return Queue;
  if (type.starts_with("image") && type.ends_with("_t")) return Image;
  switch (argument.getType()->getPointerAddressSpace()) {
  case ConstantSpace: return Constant;
  case LocalSpace: return Local;
  default: return Global;
  }
}

image::AccessQualifier accessOf(const Argument& argument) {
  using enum image::AccessQualifier;
  StringRef access = textOf(argument, "kernel_arg_access_qual");
  if (access == "read_only") return ReadOnly;
  if (access == "write_only") return WriteOnly;
  return access == "read_write" ? ReadWrite : None;
}

image::KernelArgument describeArgument(const Argument& argument) {
  StringRef qualifiers = textOf(argument, "kernel_arg_type_qual");
  image::KernelArgument result;
  result.name = textOf(argument, "kernel_arg_name");
  result.typeName = textOf(argument, "kernel_arg_type");
  result.baseTypeName = textOf(argument, "kernel_arg_base_type");
  result.kind = kindOf(argument);
  result.access = accessOf(argument);
  result.isConst = qualifiers.contains("const");
  result.isRestrict = qualifiers.contains("restrict");
  result.isVolatile = qualifiers.contains("volatile");
  AttributeSet marks = argument.getParent()->getAttributes().getParamAttrs(argument.getArgNo());
  result.isHostAccessible = marks.hasAttribute(fpga::hostAccessibleAttribute);
  result.isBlocking = marks.hasAttribute(fpga::blockingAttribute);
  return result;
}

std::pair<uint64_t, Align> sizeAndAlignment(const Argument& argument) {
  const DataLayout& layout = argument.getParent()->getDataLayout();
  if (Type* aggregate = argument.getParamByValType()) {
    // The type alone does not show a `packed` or `aligned` attribute.
    Align alignment = argument.getParamAlign().value_or(layout.getABITypeAlign(aggregate));
    return {layout.getTypeAllocSize(aggregate), std::min(alignment, Align(abi::maxAlignment))};
  }
  return {layout.getTypeAllocSize(argument.getType()), layout.getABITypeAlign(argument.getType())};
}

std::string openClName(Type* type, bool isSigned) {
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return openClName(vector->getElementType(), isSigned) + std::to_string(vector->getNumElements());
  unsigned bits = type->getScalarSizeInBits();
  if (type->isFloatingPointTy()) return bits == 16 ? "half" : bits == 32 ? "float" : "double";
  return std::string(isSigned ? "" : "u") + (bits == 8    ? "char"
                                             : bits == 16 ? "short"
                                             : bits == 32 ? "int"
                                                          : "long");
}

std::string attributesOf(const Function& kernel) {
  std::vector<std::string> attributes;
  for (StringRef name : {"reqd_work_group_size", "work_group_size_hint"})
    if (const MDNode* size = kernel.getMetadata(name))
      attributes.push_back(
          formatv("{0}({1},{2},{3})", name, numberAt(*size, 0), numberAt(*size, 1), numberAt(*size, 2)));
  if (const MDNode* hint = kernel.getMetadata("vec_type_hint")) {
    Type* type = cast<ValueAsMetadata>(hint->getOperand(0))->getType();
    attributes.push_back("vec_type_hint(" + openClName(type, numberAt(*hint, 1) != 0) + ")");
  }
  if (const MDNode* size = kernel.getMetadata("intel_reqd_sub_group_size"))
    attributes.push_back(formatv("intel_reqd_sub_group_size({0})", numberAt(*size, 0)));
  return join(attributes, " ");
}

Expected<image::KernelInfo> describeKernel(const Function& kernel) {
  image::KernelInfo info;
  info.name = kernel.getName();
  info.attributes = attributesOf(kernel);
  info.isBlock = kernel.hasFnAttribute(blockAttribute);
  info.allowsNonUniformGroups =
      kernel.getFnAttribute("uniform-work-group-size").getValueAsString() == "false";
  if (const MDNode* size = kernel.getMetadata("reqd_work_group_size"))
    info.requiredLocalSize = {numberAt(*size, 0), numberAt(*size, 1), numberAt(*size, 2)};
  if (const MDNode* size = kernel.getMetadata("intel_reqd_sub_group_size")) {
    info.requiredSubGroupSize = numberAt(*size, 0);
    if (!isPowerOf2_32(info.requiredSubGroupSize) || info.requiredSubGroupSize > abi::maxLanes)
      return createStringError("the sub-group size of kernel '" + kernel.getName() +
                               "' must be a power of two up to " + Twine(abi::maxLanes));
  }

  if (kernel.hasFnAttribute(fpga::autorunAttribute)) {
    StringRef counts = kernel.getFnAttribute(fpga::computeUnitsAttribute).getValueAsString();
    for (uint32_t& count : info.autorunCopies) {
      auto [own, rest] = counts.split(',');
      if (own.getAsInteger(10, count)) count = 1;
      counts = rest;
    }
  }
  for (const Argument& argument : kernel.args()) {
    auto [size, alignment] = sizeAndAlignment(argument);
    uint64_t offset = alignTo(info.argumentBytes, alignment);
    if (offset + size > UINT32_MAX)
      return createStringError("the arguments of kernel '" + kernel.getName() + "' are too large");
    image::KernelArgument& described = info.arguments.emplace_back(describeArgument(argument));
    described.offset = offset;
    described.size = size;
    info.argumentBytes = offset + size;
  }
  return info;
}

} // namespace

Expected<std::vector<image::KernelInfo>> describeKernels(const Module& module) {
  std::vector<image::KernelInfo> kernels;
  for (const Function& function : module) {
    if (function.isDeclaration() || function.getCallingConv() != CallingConv::SPIR_KERNEL) continue;
    Expected<image::KernelInfo> kernel = describeKernel(function);
    if (!kernel) return kernel.takeError();
    kernels.push_back(std::move(*kernel));
  }
  return kernels;
}

} // namespace weft::compiler
