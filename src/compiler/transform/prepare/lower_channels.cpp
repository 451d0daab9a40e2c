#include "compiler/transform/prepare/lower_channels.h"

#include "compiler/analysis/item_function.h"
#include "compiler/analysis/spin_loops.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/report/report.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr StringLiteral channelImport = "__weft_import_channel_";
constexpr StringLiteral computeIdImport = "__weft_import_compute_id";

bool isChannelCall(const Instruction& call) { return calleeName(call).starts_with(channelImport); }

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

void listChannels(const fpga::ChannelDeclaration& declaration, const std::string& name,
                  ArrayRef<uint32_t> extents, image::NativeCode& code) {
  if (extents.empty())
    return code.channels.push_back({name, declaration.packetBytes, declaration.depth, declaration.io});
  for (uint32_t index = 0; index < extents.front(); ++index)
    listChannels(declaration, formatv("{0}[{1}]", name, index), extents.drop_front(), code);
}

void lowerCall(CallInst& call, StringRef operation, image::NativeCode& code) {
  IRBuilder<> builder(&call);
  Value* address = builder.CreatePtrToInt(call.getArgOperand(0), builder.getInt64Ty());
  Value* packet = call.getArgOperand(1);
  FunctionCallee import =
      call.getModule()->getOrInsertFunction((channelImport + operation).str(), call.getType(),
                                            address->getType(), packet->getType(), builder.getInt32Ty());
  CallInst* lowered = builder.CreateCall(
      import, {builder.CreateSub(address, builder.getInt64(1)), packet, siteOf(call, code)});
  lowered->setDoesNotThrow();
  lowered->addParamAttr(1, Attribute::getWithCaptureInfo(call.getContext(), CaptureInfo::none()));
  if (operation.ends_with("write")) lowered->addParamAttr(1, Attribute::ReadOnly);
  call.replaceAllUsesWith(lowered);
  call.eraseFromParent();
}

} // namespace

void lowerChannels(Module& module, image::NativeCode& code) {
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
    listChannels(*declaration, declaration->name, declaration->extents, code);
  }
  for (StringRef name : {fpga::channelRead, fpga::channelWrite, fpga::channelTryRead, fpga::channelTryWrite})
    if (Function* primitive = module.getFunction(name))
      for (User* call : make_early_inc_range(primitive->users()))
        lowerCall(*cast<CallInst>(call), name.drop_front(fpga::channelPrefix.size()), code);
  if (Function* query = module.getFunction(fpga::computeId)) query->setName(computeIdImport);
}

void markPipeSites(Function& kernel, image::NativeCode& code) {
  for (Instruction& call : instructions(kernel))
    if (isPipeCall(call)) callWithSite("__weft_import_set_site", call, code);
}

bool usesChannels(const Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& call) {
    return isChannelCall(call) || calleeName(call) == computeIdImport;
  });
}

bool usesPipes(const Function& kernel) { return any_of(instructions(kernel), isPipeCall); }

void orderChannelCalls(const ShapeAnalysis& group) {
  Function& function = group.function();
  FunctionCallee barrier =
      function.getParent()->getOrInsertFunction(barrierName, Type::getVoidTy(function.getContext()));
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
      callWithSite("__weft_import_spin", *loop->getLoopLatch()->getTerminator(), code);
  }
}

Error ChannelEnds::add(const Function& function, StringRef kernel, const image::NativeCode& code) {
  // Which calls each copy of such a kernel makes is known only when it runs.
  if (any_of(instructions(function),
             [](const Instruction& call) { return calleeName(call) == computeIdImport; }))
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

} // namespace weft::compiler
