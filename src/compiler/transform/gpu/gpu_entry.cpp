#include "compiler/transform/gpu/gpu_entry.h"

#include "compiler/analysis/item_function.h"
#include "image/gpu_abi.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr unsigned amdKernelArgumentSpace = 4;
constexpr Align blockAlignment = Align::Constant<16>();

class GpuEntryBuilder {
public:
  GpuEntryBuilder(const ItemKernel& kernel, const GpuOperations& operations)
      : kernel(kernel), operations(operations), item(*kernel.function), builder(item.getContext()),
        launch(abi::gpuLaunchOffset(kernel.info->argumentBytes)) {
    for (const Argument& parameter : item.args())
      parameters.push_back(Constant::getNullValue(parameter.getType()));
  }

  Function* build() {
    declare();
    for (unsigned dimension = 0; dimension < dimensionCount; ++dimension) loadIds(dimension);
    parameter(Param::WorkDim) = widen(number(offsetof(abi::Launch, dimensions), 0, 1, dimensionCount));
    parameter(Param::LaneCount) = builder.getInt64(1);
    parameter(Param::Host) = builder.CreateAddrSpaceCast(
        load(builder.getPtrTy(GlobalSpace), launch + offsetof(abi::Launch, host)), builder.getPtrTy());
    loadArguments();
    CallInst* call = builder.CreateCall(&item, parameters);
    builder.CreateRetVoid();
    InlineFunctionInfo information;
    [[maybe_unused]] InlineResult result = InlineFunction(*call, information, false, nullptr, false);
    assert(result.isSuccess());
    item.eraseFromParent();
    return entry;
  }

private:
  Value*& parameter(Param param, unsigned offset = 0) { return parameters[indexOf(param, offset)]; }

  void declare() {
    LLVMContext& context = item.getContext();
    bool isNvidia = operations.isNvidia();
    auto* type = FunctionType::get(builder.getVoidTy(),
                                   {builder.getPtrTy(isNvidia ? 0 : amdKernelArgumentSpace)}, false);
    entry = Function::Create(type, GlobalValue::ExternalLinkage, abi::gpuEntryPrefix + kernel.info->name,
                             item.getParent());
    entry->setCallingConv(isNvidia ? CallingConv::PTX_Kernel : CallingConv::AMDGPU_KERNEL);
    entry->addFnAttrs(AttrBuilder(context, item.getAttributes().getFnAttrs()));
    entry->setSubprogram(kernel.subprogram);
    Type* block = ArrayType::get(builder.getInt8Ty(), launch + sizeof(abi::GpuLaunch));
    AttrBuilder attributes(context);
    if (isNvidia)
      attributes.addByValAttr(block).addAttribute("nvvm.grid_constant");
    else
      attributes.addByRefAttr(block);
    entry->addParamAttrs(0, attributes.addAlignmentAttr(blockAlignment));

    const auto& [x, y, z] = kernel.localSize;
    uint64_t items = x ? std::min<uint64_t>(uint64_t{x} * y * z, abi::maxGpuGroupSize) : abi::maxGpuGroupSize;
    if (!isNvidia)
      entry->addFnAttr("amdgpu-flat-work-group-size", formatv("1,{0}", items).str());
    else if (x)
      entry->addFnAttr("nvvm.maxntid", std::to_string(items));
    builder.SetInsertPoint(BasicBlock::Create(context, "entry", entry));
  }

  Value* field(uint64_t offset) {
    return builder.CreateInBoundsPtrAdd(entry->getArg(0), builder.getInt64(offset));
  }
  LoadInst* load(Type* type, uint64_t offset) {
    return builder.CreateAlignedLoad(type, field(offset), commonAlignment(blockAlignment, offset));
  }

  /// Ids are worked out in 32 bits unless they may not fit, since a GPU has no wider registers.
  IntegerType* idType() { return builder.getIntNTy(kernel.idLimit <= abi::narrowIdLimit ? 32 : 64); }
  Value* widen(Value* id) {
    return builder.CreateZExt(id, builder.getInt64Ty(), "", id->getType()->isIntegerTy(32));
  }
  Value* plus(Value* left, Value* right) {
    return builder.CreateAdd(left, right, "", true, left->getType()->isIntegerTy(32));
  }

  Value* number(size_t member, unsigned dimension, uint64_t least, uint64_t most) {
    LoadInst* value = load(idType(), launch + member + dimension * sizeof(uint64_t));
    unsigned bits = idType()->getBitWidth();
    value->setMetadata(LLVMContext::MD_range,
                       MDBuilder(item.getContext()).createRange(APInt(bits, least), APInt(bits, most + 1)));
    return value;
  }

  void loadIds(unsigned dimension) {
    auto anyNumber = [&](size_t member, uint64_t least) {
      return number(member, dimension, least, kernel.idLimit);
    };
    auto groupSize = [&](size_t member) { return number(member, dimension, 1, abi::maxGpuGroupSize); };
    uint32_t known = kernel.localSize[dimension];
    Value* enqueued =
        known ? ConstantInt::get(idType(), known) : groupSize(offsetof(abi::Launch, enqueuedLocalSize));
    Value* local = builder.CreateZExt(operations.localId(builder, dimension), idType());
    Value* group = builder.CreateZExt(operations.groupId(builder, dimension), idType());
    Value* before = builder.CreateMul(group, enqueued, "", true, idType()->isIntegerTy(32));
    auto set = [&](Param param, Value* value) { parameter(param, dimension) = widen(value); };
    set(Param::LocalId, local);
    set(Param::GlobalId, plus(plus(before, local), anyNumber(offsetof(abi::GpuLaunch, firstId), 0)));
    set(Param::GroupId, plus(group, anyNumber(offsetof(abi::GpuLaunch, firstGroup), 0)));
    set(Param::GlobalOffset, anyNumber(offsetof(abi::Launch, globalOffset), 0));
    set(Param::GlobalSize, anyNumber(offsetof(abi::Launch, globalSize), 1));
    set(Param::GroupCount, anyNumber(offsetof(abi::Launch, groupCount), 1));
    set(Param::EnqueuedLocalSize, enqueued);
    set(Param::LocalSize,
        kernel.hasUniformGroups ? enqueued : groupSize(offsetof(abi::GpuLaunch, localSize)));
  }

  Value* localMemory(Value* offset) {
    constexpr StringLiteral name = "__weft_local_memory";
    GlobalVariable* memory = item.getParent()->getNamedGlobal(name);
    if (!memory) {
      memory = new GlobalVariable(*item.getParent(), ArrayType::get(builder.getInt8Ty(), 0), false,
                                  GlobalValue::ExternalLinkage, nullptr, name, nullptr,
                                  GlobalValue::NotThreadLocal, LocalSpace);
      memory->setAlignment(Align(abi::maxAlignment));
    }
    return builder.CreatePtrAdd(memory, offset);
  }

  void loadArguments() {
    unsigned index = indexOf(Param::FirstArgument);
    for (const image::KernelArgument& argument : kernel.info->arguments) {
      Type* type = item.getArg(index)->getType();
      if (argument.kind == image::ArgumentKind::Local)
        // The mask changes nothing, but shows the alignment.
        parameters[index] = localMemory(builder.CreateAnd(load(builder.getInt32Ty(), argument.offset),
                                                          0x7fffffff & ~(abi::maxAlignment - 1)));
      else if (argument.kind == image::ArgumentKind::Value && type->isPointerTy())
        parameters[index] = builder.CreatePointerBitCastOrAddrSpaceCast(field(argument.offset), type);
      else
        parameters[index] = load(type, argument.offset);
      ++index;
    }
    for (uint64_t offset : kernel.localOffsets) parameters[index++] = localMemory(builder.getInt32(offset));
  }

  const ItemKernel& kernel;
  const GpuOperations& operations;
  Function& item;
  IRBuilder<> builder;
  uint64_t launch;
  Function* entry = nullptr;
  std::vector<Value*> parameters;
};

} // namespace

Function* buildGpuEntryPoint(const ItemKernel& kernel, const GpuOperations& operations) {
  return GpuEntryBuilder(kernel, operations).build();
}

} // namespace weft::compiler
