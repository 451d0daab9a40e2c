#include "compiler/passes/check/provenance.h"

#include "abi/checks.h"
#include "compiler/analysis/routines.h"
#include "compiler/common/address_space.h"
#include "compiler/common/primitives.h"
#include "compiler/common/source_names.h"
#include "compiler/passes/check/checked_routines.h"
#include "compiler/passes/check/keep_faults.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using image::ArgumentKind;

constexpr std::array originParts{&Origin::before, &Origin::offset, &Origin::readableBytes,
                                 &Origin::writableBytes, &Origin::object};
static_assert(parametersPerPointer == 2 * originParts.size());
/// On a parameter of a routine.
constexpr StringLiteral distrustedTag = "weft.distrusted";
constexpr uint64_t boundless = uint64_t{1} << 62;

StringRef spaceName(unsigned space) {
  return space == GlobalSpace     ? "global"
         : space == ConstantSpace ? "constant"
         : space == LocalSpace    ? "local"
                                  : "private";
}

std::string describeVariable(const Value& variable) {
  std::string name = sourceNameOf(variable);
  std::string space = spaceName(variable.getType()->getPointerAddressSpace()).str();
  return name.empty() ? "a " + space + " variable" : space + " variable '" + name + "'";
}

} // namespace

SmallVector<const Value*> rootsOf(const Value* pointer) {
  SmallVector<const Value*> roots;
  getUnderlyingObjects(pointer, roots, nullptr, 0);
  return roots;
}

Value* loadFixedField(IRBuilder<>& builder, Type* type, Value* record, size_t offset) {
  LoadInst* field = builder.CreateLoad(type, builder.CreateInBoundsPtrAdd(record, builder.getInt64(offset)));
  field->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(type->getContext(), {}));
  return field;
}

Provenance::Provenance(Instruction& host, const image::KernelInfo& info, std::vector<std::string>& names)
    : host(host), info(info), names(names), builder(host.getContext()) {
  if (isRoutine(*host.getFunction())) return;
  for (auto [argument, description] : zip(host.getFunction()->args(), info.arguments)) {
    unsigned space = argument.getType()->isPointerTy() ? argument.getType()->getPointerAddressSpace() : 0;
    names.push_back(
        (spaceName(space) + " argument " + Twine(argument.getArgNo()) + " '" + description.name + "'").str());
  }
}

bool Provenance::isTrusted(const Value* pointer) const {
  SmallVector<const Value*> roots = rootsOf(pointer);
  auto isOpaque = [&](const Value* root) {
    const auto* argument = dyn_cast<Argument>(root);
    if (argument && isRoutine(*argument->getParent()))
      return !argument->getParent()->hasParamAttribute(argument->getArgNo(), distrustedTag);
    return argument && info.arguments[argument->getArgNo()].kind >= ArgumentKind::Image;
  };
  return all_of(roots, [&](const Value* root) {
    if (const auto* variable = dyn_cast<GlobalVariable>(root)) return !isOwnVariable(*variable);
    if (const auto* field = dyn_cast<LoadInst>(root))
      return all_of(rootsOf(field->getPointerOperand()), isOpaque);
    return isOpaque(root) || (isa<CallInst>(root) && !calledRoutine(*cast<CallInst>(root)));
  });
}

void Provenance::spreadDistrust(const CallInst& call) const {
  for (const Use& argument : call.args())
    if (argument->getType()->isPointerTy() && !isTrusted(argument))
      call.getCalledFunction()->addParamAttr(argument.getOperandNo(),
                                             Attribute::get(call.getContext(), distrustedTag));
}

void Provenance::handOn(CallInst& call) {
  for (Argument& parameter : call.getCalledFunction()->args()) {
    if (!parameter.getType()->isPointerTy()) continue;
    unsigned next = firstOriginOf(parameter);
    for (bool mayBeEnd : {false, true}) {
      Origin origin = follow(call.getArgOperand(parameter.getArgNo()), mayBeEnd);
      builder.SetInsertPoint(&call);
      for (auto part : originParts)
        call.setArgOperand(next++, builder.CreateZExt(origin.*part, builder.getInt64Ty()));
    }
  }
}

bool mayBeLocal(const Value* pointer) {
  return any_of(rootsOf(pointer), [](const Value* root) {
    return is_contained({LocalSpace, GenericSpace}, root->getType()->getPointerAddressSpace());
  });
}

Origin Provenance::of(Value* pointer, Instruction& access) {
  Origin origin = follow(pointer, false);
  auto isLookedUp = [&](const Value* root) {
    if (isa<Argument>(root)) return isRoutine(*host.getFunction());
    return !isa<AllocaInst, GlobalVariable, ConstantData>(root);
  };
  if (none_of(rootsOf(pointer), isLookedUp) || isKnownNonNegative(origin.offset, host.getDataLayout()))
    return origin;
  Origin earlier = follow(pointer, true);
  builder.SetInsertPoint(&access);
  Value* isBefore = builder.CreateIsNeg(origin.offset);
  for (auto part : originParts) origin.*part = builder.CreateSelect(isBefore, earlier.*part, origin.*part);
  return origin;
}

Origin Provenance::follow(Value* pointer, bool mayBeEnd) {
  auto& known = origins[mayBeEnd];
  if (auto found = known.find(pointer); found != known.end()) return found->second;
  if (auto* phi = dyn_cast<PHINode>(pointer)) return ofPhi(*phi, mayBeEnd);
  auto* derived = dyn_cast<Operator>(pointer);
  bool isSelect = isa<SelectInst>(pointer);
  if (!isSelect && !isa<GEPOperator, AddrSpaceCastOperator, FreezeInst>(pointer)) {
    Origin origin = ofRoot(pointer, mayBeEnd);
    return known[pointer] = origin;
  }
  Origin origin = follow(derived->getOperand(isSelect), mayBeEnd);
  Origin other = isSelect ? follow(derived->getOperand(2), mayBeEnd) : origin;
  if (auto found = known.find(pointer); found != known.end()) return found->second;
  builder.SetInsertPoint(isa<Instruction>(pointer) ? cast<Instruction>(pointer) : &host);
  if (isSelect)
    for (auto part : originParts)
      origin.*part = builder.CreateSelect(derived->getOperand(0), origin.*part, other.*part);
  if (isa<GEPOperator>(pointer))
    origin.offset =
        builder.CreateAdd(origin.offset, emitGEPOffset(&builder, host.getDataLayout(), derived, true));
  if (auto* step = dyn_cast<GetElementPtrInst>(pointer)) step->setNoWrapFlags(GEPNoWrapFlags::none());
  return known[pointer] = origin;
}

Origin Provenance::ofPhi(PHINode& phi, bool mayBeEnd) {
  Origin origin{};
  for (auto part : originParts)
    origin.*part = PHINode::Create(builder.getIntNTy(part == &Origin::object ? 32 : 64),
                                   phi.getNumIncomingValues(), "", phi.getIterator());
  origins[mayBeEnd][&phi] = origin;
  for (auto [incoming, block] : zip(phi.incoming_values(), phi.blocks())) {
    Origin source = follow(incoming, mayBeEnd);
    for (auto part : originParts) cast<PHINode>(origin.*part)->addIncoming(source.*part, block);
  }
  return origin;
}

Origin Provenance::ofVariable(const Value& variable, uint64_t bytes, bool isWritable) {
  const auto* argument = isRoutine(*host.getFunction()) ? nullptr : dyn_cast<Argument>(&variable);
  if (!argument) names.push_back(describeVariable(variable));
  return {builder.getInt64(0), builder.getInt64(0), builder.getInt64(bytes),
          builder.getInt64(isWritable ? bytes : 0),
          builder.getInt32(argument ? argument->getArgNo() : names.size() - 1)};
}

Origin Provenance::load(Value* bounds, Value* root) {
  Type* word = builder.getInt64Ty();
  auto field = [&](size_t offset) { return loadFixedField(builder, word, bounds, offset); };
  return {builder.CreateSub(builder.CreatePtrToInt(root, word), field(offsetof(abi::Bounds, start))),
          builder.getInt64(0), field(offsetof(abi::Bounds, readableBytes)),
          field(offsetof(abi::Bounds, writableBytes)),
          loadFixedField(builder, builder.getInt32Ty(), bounds, offsetof(abi::Bounds, object))};
}

Origin Provenance::ofRoot(Value* root, bool mayBeEnd) {
  const DataLayout& layout = host.getDataLayout();
  if (isTrusted(root) || isa<ConstantPointerNull, UndefValue>(root)) {
    uint64_t reach = isa<ConstantPointerNull, UndefValue>(root) ? 0 : boundless;
    return {builder.getInt64(reach / 2), builder.getInt64(0), builder.getInt64(reach),
            builder.getInt64(reach), builder.getInt32(abi::unnamedObject)};
  }
  if (auto* variable = dyn_cast<AllocaInst>(root); variable && variable->getAllocationSize(layout))
    return ofVariable(*root, *variable->getAllocationSize(layout), true);
  if (auto* variable = dyn_cast<GlobalVariable>(root))
    return ofVariable(*root, layout.getTypeAllocSize(variable->getValueType()), !variable->isConstant());
  auto* argument = dyn_cast<Argument>(root);
  if (argument && argument->hasByValAttr())
    return ofVariable(*root, layout.getTypeAllocSize(argument->getParamByValType()), true);

  auto* definition = dyn_cast<Instruction>(root);
  builder.SetInsertPoint((definition ? definition : &host)->getNextNode());
  if (argument && isRoutine(*host.getFunction())) {
    Origin origin{};
    unsigned next = firstOriginOf(*argument) + mayBeEnd * originParts.size();
    for (auto part : originParts) origin.*part = host.getFunction()->getArg(next++);
    origin.object = builder.CreateTrunc(origin.object, builder.getInt32Ty());
    return origin;
  }
  Type* address = builder.getPtrTy();
  if (!argument) {
    FunctionCallee find = host.getModule()->getOrInsertFunction(primitive::checkLookUp, address, address,
                                                                builder.getInt64Ty(), builder.getInt32Ty());
    bool isInThread = is_contained({LocalSpace, PrivateSpace}, root->getType()->getPointerAddressSpace());
    unsigned hints = (mayBeEnd ? abi::MayBeEnd : 0) | (isInThread ? abi::IsInThread : 0);
    CallInst* bounds = builder.CreateCall(
        find, {&host, builder.CreatePtrToInt(root, builder.getInt64Ty()), builder.getInt32(hints)});
    bounds->setDoesNotAccessMemory();
    bounds->setDoesNotThrow();
    bounds->addFnAttr(Attribute::WillReturn);
    return load(bounds, root);
  }
  Value* all = loadFixedField(builder, address, &host, offsetof(abi::Checks, arguments));
  Origin origin =
      load(builder.CreatePtrAdd(all, builder.getInt64(argument->getArgNo() * sizeof(abi::Bounds))), root);
  origin.object = builder.getInt32(argument->getArgNo());
  if (info.arguments[argument->getArgNo()].kind == ArgumentKind::Local) origin.before = builder.getInt64(0);
  return origin;
}

} // namespace weft::compiler
