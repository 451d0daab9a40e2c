#include "compiler/backends/gpu/gpu_entry.h"

#include "abi/gpu.h"
#include "compiler/analysis/item_function.h"
#include "compiler/backends/gpu/gpu_operations.h"
#include "compiler/backends/gpu/map_threads.h"
#include "compiler/common/primitives.h"

#include <llvm/IR/DebugInfo.h>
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
  GpuEntryBuilder(const Kernel& kernel, const GpuOperations& operations, CoarseBody coarse)
      : kernel(kernel), operations(operations), coarse(coarse), item(*kernel.function),
        builder(item.getContext()), launch(abi::gpuLaunchOffset(kernel.info.argumentBytes)) {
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
    SmallVector<CallInst*, 2> calls{
        builder.CreateCall(coarse.function ? coarse.function : &item, parameters)};
    if (coarse.function) calls.push_back(runOneByOneUnless(calls.front()));
    builder.CreateRetVoid();
    for (CallInst* call : calls) {
      InlineFunctionInfo information;
      [[maybe_unused]] InlineResult result = InlineFunction(*call, information, false, nullptr, false);
      assert(result.isSuccess());
    }
    if (coarse.function) stripDebugInfo(*entry);
    return entry;
  }

private:
  Value*& parameter(Param param, unsigned offset = 0) { return parameters[indexOf(param, offset)]; }

  /// The coarse body gives up where a guard parts its work-items.
  CallInst* runOneByOneUnless(Value* isDone) {
    BasicBlock* before = builder.GetInsertBlock();
    BasicBlock* loop = BasicBlock::Create(item.getContext(), "items", entry);
    BasicBlock* after = BasicBlock::Create(item.getContext(), "done", entry);
    builder.CreateCondBr(isDone, after, loop);
    builder.SetInsertPoint(loop);
    PHINode* index = builder.CreatePHI(builder.getInt64Ty(), 2);
    parameter(Param::GlobalId) = builder.CreateAdd(parameter(Param::GlobalId), index, "", true, true);
    CallInst* call = builder.CreateCall(&item, parameters);
    Value* next = builder.CreateNUWAdd(index, builder.getInt64(1));
    index->addIncoming(builder.getInt64(0), before);
    index->addIncoming(next, loop);
    builder.CreateCondBr(builder.CreateICmpULT(next, builder.getInt64(coarse.items)), loop, after);
    builder.SetInsertPoint(after);
    return call;
  }

  void declare() {
    LLVMContext& context = item.getContext();
    bool isNvidia = operations.isNvidia();
    auto* type = FunctionType::get(builder.getVoidTy(),
                                   {builder.getPtrTy(isNvidia ? 0 : amdKernelArgumentSpace)}, false);
    entry = Function::Create(
        type, GlobalValue::ExternalLinkage,
        abi::entryNameOnGpu(coarse.function ? abi::gpuCoarsePrefix : abi::gpuEntryPrefix, kernel.info.name),
        item.getParent());
    entry->setCallingConv(isNvidia ? CallingConv::PTX_Kernel : CallingConv::AMDGPU_KERNEL);
    entry->addFnAttrs(AttrBuilder(context, item.getAttributes().getFnAttrs()));
    if (!coarse.function) entry->setSubprogram(kernel.subprogram);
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
    Value* thread = plus(before, local);
    Value* first = anyNumber(offsetof(abi::GpuLaunch, firstId), 0);
    if (coarse.function && dimension == 0) {
      thread = builder.CreateShl(thread, Log2_32(coarse.items), "", true, true);
      first = builder.CreateAnd(first, ConstantInt::getSigned(idType(), -int64_t{coarse.items}));
    }
    set(Param::GlobalId, plus(thread, first));
    set(Param::GroupId, plus(group, anyNumber(offsetof(abi::GpuLaunch, firstGroup), 0)));
    set(Param::GlobalOffset, anyNumber(offsetof(abi::Launch, globalOffset), 0));
    set(Param::GlobalSize, anyNumber(offsetof(abi::Launch, globalSize), 1));
    set(Param::GroupCount, anyNumber(offsetof(abi::Launch, groupCount), 1));
    set(Param::EnqueuedLocalSize, enqueued);
    set(Param::LocalSize,
        kernel.hasUniformGroups ? enqueued : groupSize(offsetof(abi::GpuLaunch, localSize)));
  }

  Value* localMemory(Value* offset) {
    constexpr StringRef name = primitive::gpuLocalMemory;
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
    for (const image::KernelArgument& argument : kernel.info.arguments) {
      Type* type = item.getArg(index)->getType();
      if (argument.kind == image::ArgumentKind::Local)
        // The mask changes nothing, but shows the alignment.
        parameters[index] = localMemory(builder.CreateAnd(load(builder.getInt32Ty(), argument.offset),
                                                          0x7fffffff & ~(abi::maxAlignment - 1)));
      else if (argument.kind == image::ArgumentKind::Value && type->isPointerTy())
        parameters[index] = builder.CreatePointerBitCastOrAddrSpaceCast(field(argument.offset), type);
      else
        parameters[index] = load(type, argument.offset);
      if (auto* pointer = dyn_cast<LoadInst>(parameters[index]); pointer && item.getParamAlign(index))
        pointer->setMetadata(LLVMContext::MD_align,
                             MDNode::get(item.getContext(), ConstantAsMetadata::get(builder.getInt64(
                                                                item.getParamAlign(index)->value()))));
      ++index;
    }
    for (uint64_t offset : kernel.localOffsets) parameters[index++] = localMemory(builder.getInt32(offset));
  }

  const Kernel& kernel;
  const GpuOperations& operations;
  CoarseBody coarse;
  Function& item;
  IRBuilder<> builder;
  uint64_t launch;
  Function* entry = nullptr;
  std::vector<Value*> parameters;
};

} // namespace

void addCoarseEntryPoint(Kernel& kernel, Lowering& lowering) {
  if (!kernel.code.gpu.ignoresGroups || kernel.code.vectorDimension != 0 || lowering.options.width == 1)
    return;
  Optimiser& optimiser = lowering.optimiser;
  CoarseBody coarse = makeCoarseBody(*kernel.function, lowering);
  if (!coarse.function) return;
  Function* entry = GpuEntryBuilder(kernel, GpuOperations(lowering.machine), coarse).build();
  optimiser.erase(*coarse.function);
  optimiser.run(*entry, "early-cse,combine,simplifycfg,infer-alignment");
  if (!hasOnlyAlignedVectors(*entry)) return optimiser.erase(*entry);
  kernel.code.gpu.itemsPerThread = coarse.items;
  lowering.decisions.record("threads", {},
                            "in a large launch each runs " + Twine(coarse.items) +
                                " neighbouring work-items, with wider accesses");
}

void buildGpuEntryPoint(Kernel& kernel, Lowering& lowering) {
  Function* entry = GpuEntryBuilder(kernel, GpuOperations(lowering.machine), {}).build();
  lowering.optimiser.erase(*std::exchange(kernel.function, entry));
  lowering.decisions.kernel().symbol = entry->getName();
}

} // namespace weft::compiler
