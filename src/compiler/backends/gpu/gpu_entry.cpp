#include "compiler/backends/gpu/gpu_entry.h"

#include "abi/gpu.h"
#include "compiler/analysis/item_function.h"
#include "compiler/backends/gpu/gpu_operations.h"
#include "compiler/backends/gpu/make_tile.h"
#include "compiler/backends/gpu/map_threads.h"
#include "compiler/backends/gpu/overlap_loads.h"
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
  /// `item` is the kernel's own function, or else its tile.
  GpuEntryBuilder(const Kernel& kernel, Function& item, const Lowering& lowering)
      : kernel(kernel), operations(lowering.machine), options(lowering.options), item(item),
        isCoarse(&item != kernel.function), builder(item.getContext()),
        launch(abi::gpuLaunchOffset(kernel.info.argumentBytes)) {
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
    if (isCoarse) stripDebugInfo(*entry);
    return entry;
  }

private:
  Value*& parameter(Param param, unsigned offset = 0) { return parameters[indexOf(param, offset)]; }

  void declare() {
    LLVMContext& context = item.getContext();
    bool isNvidia = operations.isNvidia();
    auto* type = FunctionType::get(builder.getVoidTy(),
                                   {builder.getPtrTy(isNvidia ? 0 : amdKernelArgumentSpace)}, false);
    entry = Function::Create(
        type, GlobalValue::ExternalLinkage,
        abi::entryNameOnGpu(isCoarse ? abi::gpuCoarsePrefix : abi::gpuEntryPrefix, kernel.info.name),
        item.getParent());
    entry->setCallingConv(isNvidia ? CallingConv::PTX_Kernel : CallingConv::AMDGPU_KERNEL);
    entry->addFnAttrs(AttrBuilder(context, item.getAttributes().getFnAttrs()));
    if (!isCoarse) entry->setSubprogram(kernel.subprogram);
    Type* block = ArrayType::get(builder.getInt8Ty(), launch + sizeof(abi::GpuLaunch));
    AttrBuilder attributes(context);
    if (isNvidia)
      attributes.addByValAttr(block).addAttribute("nvvm.grid_constant");
    else
      attributes.addByRefAttr(block);
    entry->addParamAttrs(0, attributes.addAlignmentAttr(blockAlignment));

    const auto& [x, y, z] = blockShape();
    uint64_t threads = x ? std::min<uint64_t>(uint64_t{x} * y * z, abi::maxGpuGroupSize)
                       : kernel.code.gpu.ignoresGroups
                           ? std::max(kernel.code.gpu.blockSize, abi::largestChosenBlock)
                           : abi::maxGpuGroupSize;
    if (kernel.code.gpu.spreadThreads) threads = kernel.code.gpu.spreadThreads;
    if (!isNvidia)
      entry->addFnAttr("amdgpu-flat-work-group-size", formatv("1,{0}", threads).str());
    else if (x || entry->hasFnAttribute("nvvm.minctasm"))
      entry->addFnAttr("nvvm.maxntid", std::to_string(threads));
    if (options.schedule.registers) {
      entry->removeFnAttr("nvvm.maxntid");
      entry->removeFnAttr("nvvm.minctasm");
      entry->addFnAttr(isNvidia ? "nvvm.maxnreg" : "amdgpu-num-vgpr",
                       std::to_string(options.schedule.registers));
    }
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
  Value* times(Value* left, Value* right) {
    return builder.CreateMul(left, right, "", true, left->getType()->isIntegerTy(32));
  }

  /// Zeros unless it is known.
  std::array<uint32_t, 3> blockShape() const {
    return kernel.code.gpu.ignoresGroups ? std::array<uint32_t, 3>{} : kernel.localSize;
  }

  /// Whether no launch is cut along the dimension, for having smaller groups at its end or too many.
  bool isOneGrid(unsigned dimension) const {
    uint32_t size = kernel.globalSize[dimension];
    return !kernel.code.gpu.ignoresGroups && kernel.hasUniformGroups &&
           kernel.idLimit <= abi::narrowIdLimit &&
           (dimension == 0 || (size != 0 && size <= abi::fewestGroupsInGrid));
  }

  Value* firstItemOf(Value* thread, unsigned dimension) {
    const image::GpuCode& tile = kernel.code.gpu;
    auto constant = [&](uint64_t value) { return ConstantInt::get(idType(), value); };
    if (!isCoarse) return thread;
    if (dimension == abi::rowDimension(kernel.code.vectorDimension))
      return times(thread, constant(tile.rowsPerThread));
    if (dimension != kernel.code.vectorDimension) return thread;
    Value* lane = builder.CreateAnd(thread, tile.itemStride - 1);
    return plus(times(builder.CreateXor(thread, lane), constant(tile.itemsPerThread)), lane);
  }

  Value* number(size_t member, unsigned dimension, uint64_t least, uint64_t most) {
    LoadInst* value = load(idType(), launch + member + dimension * sizeof(uint64_t));
    unsigned bits = idType()->getBitWidth();
    value->setMetadata(LLVMContext::MD_range,
                       MDBuilder(item.getContext()).createRange(APInt(bits, least), APInt(bits, most + 1)));
    return value;
  }

  /// The local id in a spread group. The threads that have none end here.
  Value* spreadId(Value* thread, Value* groupSize) {
    unsigned warp = operations.warpSize();
    Value* lanes =
        ConstantInt::get(idType(), divideCeil(kernel.localSize[0], kernel.code.gpu.spreadThreads / warp));
    Value* lane = builder.CreateAnd(thread, warp - 1);
    Value* id = plus(times(builder.CreateLShr(thread, Log2_32(warp)), lanes), lane);
    auto* work = BasicBlock::Create(item.getContext(), "work", entry);
    auto* idle = BasicBlock::Create(item.getContext(), "idle", entry);
    Value* isInUse = builder.CreateICmpULT(lane, lanes);
    builder.CreateCondBr(builder.CreateAnd(isInUse, builder.CreateICmpULT(id, groupSize)), work, idle);
    IRBuilder<>(idle).CreateRetVoid();
    builder.SetInsertPoint(work);
    return id;
  }

  void loadIds(unsigned dimension) {
    auto anyNumber = [&](size_t member, uint64_t least) {
      return number(member, dimension, least, kernel.idLimit);
    };
    auto groupSize = [&](size_t member) { return number(member, dimension, 1, abi::maxGpuGroupSize); };
    uint32_t known = blockShape()[dimension];
    Value* enqueued =
        known ? ConstantInt::get(idType(), known) : groupSize(offsetof(abi::Launch, enqueuedLocalSize));
    Value* zero = ConstantInt::get(idType(), 0);
    Value* local = known == 1 ? zero : builder.CreateZExt(operations.localId(builder, dimension), idType());
    Value* size = kernel.hasUniformGroups ? enqueued : groupSize(offsetof(abi::GpuLaunch, localSize));
    if (dimension == 0 && kernel.code.gpu.spreadThreads) local = spreadId(local, size);
    Value* group = builder.CreateZExt(operations.groupId(builder, dimension), idType());
    if (!isOneGrid(dimension)) group = plus(group, anyNumber(offsetof(abi::GpuLaunch, firstGroup), 0));
    Value* offset = options.variant.hasNoOffset ? zero : anyNumber(offsetof(abi::Launch, globalOffset), 0);
    auto set = [&](Param param, Value* value) { parameter(param, dimension) = widen(value); };
    set(Param::LocalId, local);
    set(Param::GlobalId, plus(firstItemOf(plus(times(group, enqueued), local), dimension), offset));
    set(Param::GroupId, group);
    set(Param::GlobalOffset, offset);
    set(Param::GlobalSize, anyNumber(offsetof(abi::Launch, globalSize), 1));
    set(Param::GroupCount, anyNumber(offsetof(abi::Launch, groupCount), 1));
    set(Param::EnqueuedLocalSize, enqueued);
    set(Param::LocalSize, size);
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
  GpuOperations operations;
  const CodeOptions& options;
  Function& item;
  bool isCoarse;
  IRBuilder<> builder;
  uint64_t launch;
  Function* entry = nullptr;
  std::vector<Value*> parameters;
};

} // namespace

void addCoarseEntryPoint(Kernel& kernel, Lowering& lowering) {
  const image::GpuCode& tile = kernel.code.gpu;
  Function* body = tile.hasTiles() ? makeTile(kernel, lowering) : nullptr;
  if (!body) return;
  unrollReadingLoops(*body, threadCount(kernel, uint64_t{tile.itemsPerThread} * tile.rowsPerThread),
                     lowering);
  GpuEntryBuilder(kernel, *body, lowering).build();
  lowering.optimiser.erase(*body);
  std::string rows = tile.rowsPerThread > 1 ? formatv(" in each of {0} rows", tile.rowsPerThread).str() : "";
  lowering.decisions.record("threads", {},
                            "in a large launch each runs " + Twine(tile.itemsPerThread) +
                                (tile.itemStride > 1       ? " work-items that are a warp apart"
                                 : tile.itemsPerThread > 1 ? " neighbouring work-items, with wider accesses"
                                                           : " work-item") +
                                rows);
}

void buildGpuEntryPoint(Kernel& kernel, Lowering& lowering) {
  Function* entry = GpuEntryBuilder(kernel, *kernel.function, lowering).build();
  lowering.optimiser.erase(*std::exchange(kernel.function, entry));
  lowering.decisions.kernel().symbol = entry->getName();
}

} // namespace weft::compiler
