#include "compiler/passes/prepare/lower_channels.h"

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/spin_loops.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/common/primitives.h"
#include "compiler/pipeline/normalise.h"
#include "compiler/report/report.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <map>

using namespace llvm;

namespace weft::compiler {
namespace {

bool isChannelCall(const Instruction& call) {
  return calleeName(call).starts_with(primitive::channelImportPrefix);
}

Value* siteOf(const Instruction& call, image::NativeCode& code) {
  Place place = placeOf(call);
  std::string site = formatv("{0}:{1}", place.file, place.line);
  size_t index = find(code.sites, site) - code.sites.begin();
  if (index == code.sites.size()) code.sites.push_back(site);
  return ConstantInt::get(Type::getInt32Ty(call.getContext()), index);
}

void callWithSite(StringRef import, Instruction& before, image::NativeCode& code) {
  IRBuilder<> builder(&before);
  builder.CreateCall(
      before.getModule()->getOrInsertFunction(import, builder.getVoidTy(), builder.getInt32Ty()),
      siteOf(before, code));
}

void lowerCall(CallInst& call, StringRef operation, image::NativeCode& code) {
  IRBuilder<> builder(&call);
  Value* address = builder.CreatePtrToInt(call.getArgOperand(0), builder.getInt64Ty());
  Value* packet = call.getArgOperand(1);
  FunctionCallee import = call.getModule()->getOrInsertFunction(
      (Twine(primitive::channelImportPrefix) + operation).str(), call.getType(), address->getType(),
      packet->getType(), builder.getInt32Ty());
  CallInst* lowered = builder.CreateCall(
      import, {builder.CreateSub(address, builder.getInt64(1)), packet, siteOf(call, code)});
  lowered->setDoesNotThrow();
  lowered->addParamAttr(1, Attribute::getWithCaptureInfo(call.getContext(), CaptureInfo::none()));
  if (operation.ends_with("write")) lowered->addParamAttr(1, Attribute::ReadOnly);
  call.replaceAllUsesWith(lowered);
  call.eraseFromParent();
}

void markPipeSites(Function& kernel, image::NativeCode& code) {
  for (Instruction& call : instructions(kernel))
    if (isPipeCall(call)) callWithSite(primitive::setSite, call, code);
}

bool usesChannels(const Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& call) {
    return isChannelCall(call) || calleeName(call) == primitive::computeIdImport;
  });
}

void orderChannelCalls(const ShapeAnalysis& group) {
  Function& function = group.function();
  FunctionCallee barrier =
      function.getParent()->getOrInsertFunction(primitive::barrier, Type::getVoidTy(function.getContext()));
  for (Loop* loop : group.loops().getLoopsInPreorder()) {
    // A loop over an array of channels is unrolled in hardware, and has no order to keep.
    bool repeatsChannel = any_of(loop->blocks(), [&](const BasicBlock* block) {
      return any_of(*block, [&](const Instruction& call) {
        return isChannelCall(call) && loop->isLoopInvariant(call.getOperand(0));
      });
    });
    if (repeatsChannel && group.control().stepOf(loop->getHeader()).hasAllLanes &&
        !group.control().diverges(loop))
      IRBuilder<>(&*loop->getHeader()->getFirstInsertionPt()).CreateCall(barrier)->setConvergent();
  }
}

void yieldInSpinLoops(const ShapeAnalysis& group, image::NativeCode& code) {
  for (Loop* loop : group.loops().getLoopsInPreorder()) {
    // A call on a pipe yields by itself.
    if (const Instruction* wait = findSpinWait(*loop, group.dominators()); wait && !isPipeCall(*wait))
      callWithSite(primitive::spin, *loop->getLoopLatch()->getTerminator(), code);
  }
}

/// The kernel and the site, by channel and by whether it writes.
using ChannelUsers = std::map<std::pair<uint64_t, bool>, std::pair<std::string, std::string>>;

Error addEnds(const Function& function, StringRef kernel, const image::NativeCode& code,
              ChannelUsers& users) {
  // Which calls each copy of such a kernel makes is known only when it runs.
  if (any_of(instructions(function),
             [](const Instruction& call) { return calleeName(call) == primitive::computeIdImport; }))
    return Error::success();
  for (const Instruction& call : instructions(function)) {
    const auto* channel = isChannelCall(call) ? dyn_cast<ConstantInt>(call.getOperand(0)) : nullptr;
    const auto* site = channel ? dyn_cast<ConstantInt>(call.getOperand(2)) : nullptr;
    if (!site || channel->uge(code.channels.size())) continue;
    bool writes = calleeName(call).ends_with("write");
    const std::string& place = code.sites[site->getZExtValue()];
    const auto& [first, firstPlace] =
        users.try_emplace({channel->getZExtValue(), writes}, kernel, place).first->second;
    if (first != kernel)
      return createStringError(formatv("channel '{0}' is {1} by both '{2}' at {3} and '{4}' at {5}, but may "
                                       "have only one kernel at each end",
                                       code.channels[channel->getZExtValue()].name,
                                       writes ? "written" : "read", first, firstPlace, kernel, place)
                                   .str());
  }
  return Error::success();
}

} // namespace

Error lowerChannels(Lowering& lowering) {
  Module& module = lowering.module;
  image::NativeCode& code = lowering.native;
  auto isChannel = [](Constant* used) {
    return isa<GlobalVariable>(used) && fpga::channelOf(*cast<GlobalVariable>(used));
  };
  if (any_of(make_pointer_range(module.globals()), isChannel)) removeFromUsedLists(module, isChannel);
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    std::optional<fpga::ChannelDeclaration> declaration = fpga::channelOf(variable);
    if (!declaration) continue;
    // A channel's address is its number plus one, so that none is null.
    Constant* address = ConstantInt::get(Type::getInt64Ty(module.getContext()), code.channels.size() + 1);
    variable.replaceAllUsesWith(ConstantExpr::getIntToPtr(address, variable.getType()));
    variable.eraseFromParent();
    for (std::string& name : declaration->elementNames())
      code.channels.push_back(
          {std::move(name), declaration->packetBytes, declaration->depth, declaration->io});
  }
  for (StringRef name : {primitive::channelRead, primitive::channelWrite, primitive::channelTryRead,
                         primitive::channelTryWrite})
    if (Function* declaration = module.getFunction(name))
      for (User* call : make_early_inc_range(declaration->users()))
        lowerCall(*cast<CallInst>(call), name.drop_front(primitive::channelPrefix.size()), code);
  if (Function* query = module.getFunction(primitive::computeId)) query->setName(primitive::computeIdImport);
  return Error::success();
}

Error findFibre(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  const image::KernelInfo& info = kernel.info;
  if (!info.isDeclaredFibre() && !usesChannels(function)) return Error::success();
  if (info.requiredSubGroupSize > 1 && usesSubGroups(function))
    return createStringError("kernel '" + info.name + "' uses channels, so its sub-groups must have size 1");
  kernel.code.fpga.usesChannels = kernel.needsOrder = true;
  kernel.forcedWidth = 1;
  if (info.hasBlockingPipes()) markPipeSites(function, lowering.native);
  // Other kernels may change the buffers while this one waits.
  for (Argument& argument : function.args()) argument.removeAttr(Attribute::NoAlias);
  return Error::success();
}

void paceFibre(Kernel& kernel, Lowering& lowering) {
  Function& function = *kernel.function;
  normalise(function, lowering.optimiser);
  ShapeAnalysis group(function, {.dimension = {}, .isBeforeLayout = true});
  yieldInSpinLoops(group, lowering.native);
  if (any_of(seq(dimensionCount), [&](unsigned dimension) { return usesDimension(function, dimension); }))
    orderChannelCalls(group);
}

Error checkChannelEnds(Lowering& lowering) {
  ChannelUsers users;
  for (const Kernel& kernel : lowering.kernels)
    if (kernel.code.fpga.usesChannels)
      if (Error error = addEnds(*kernel.function, kernel.info.name, lowering.native, users)) return error;
  return Error::success();
}

} // namespace weft::compiler
