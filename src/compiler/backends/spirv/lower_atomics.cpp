// Atomic functions and instructions, fences and barriers.
//
// Where an order, a scope or a fence's flags are not constant, the strongest is written.
#include "compiler/backends/spirv/lower_builtins.h"
#include "compiler/common/address_space.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

constexpr uint32_t relaxed = spv::MemorySemanticsMaskNone;
constexpr uint32_t acquire = spv::MemorySemanticsAcquireMask;
constexpr uint32_t release = spv::MemorySemanticsReleaseMask;
constexpr uint32_t acquireRelease = spv::MemorySemanticsAcquireReleaseMask;
constexpr uint32_t sequential = spv::MemorySemanticsSequentiallyConsistentMask;
constexpr uint32_t localMemory = spv::MemorySemanticsWorkgroupMemoryMask;
constexpr uint32_t globalMemory = spv::MemorySemanticsCrossWorkgroupMemoryMask;

/// All bits are set unless `value` is a constant.
uint64_t numberOf(const Value* value) {
  return isa<ConstantInt>(value) ? cast<ConstantInt>(value)->getZExtValue() : UINT64_MAX;
}

/// `order` is numbered as `memory_order` is.
uint32_t semanticsOf(uint64_t order) {
  constexpr std::array all{relaxed, acquire, acquire, release, acquireRelease, sequential};
  return order < all.size() ? all[order] : sequential;
}

uint32_t semanticsOf(AtomicOrdering order) { return semanticsOf(static_cast<uint64_t>(toCABI(order))); }

spv::Scope scopeOf(const Value* scope) {
  // In the order of `memory_scope`.
  constexpr std::array all{spv::ScopeInvocation, spv::ScopeWorkgroup, spv::ScopeDevice, spv::ScopeCrossDevice,
                           spv::ScopeSubgroup};
  return numberOf(scope) < all.size() ? all[numberOf(scope)] : spv::ScopeCrossDevice;
}

uint32_t memoryOf(const Value* flags) {
  uint32_t memory = 0;
  // In the order of the bits of `cl_mem_fence_flags`.
  constexpr std::array<uint32_t, 3> all{localMemory, globalMemory, spv::MemorySemanticsImageMemoryMask};
  for (auto [bit, own] : enumerate(all))
    if (numberOf(flags) >> bit & 1) memory |= own;
  return memory;
}

/// The accesses to one atomic object.
class Atomic {
public:
  Atomic(Value* pointer, Type* type, spv::Scope scope, uint32_t order, OperationBuilder& builder)
      : pointer(pointer), type(type), scope(scope), order(order), builder(builder) {}

  /// `value` is null for the instructions that take none.
  Value* access(spv::Op opcode, Value* value) {
    requireCapabilities(opcode);
    bool onlyWrites = opcode == spv::OpAtomicStore || opcode == spv::OpAtomicFlagClear;
    uint32_t own = order;
    if (own == acquireRelease && (onlyWrites || opcode == spv::OpAtomicLoad))
      own = onlyWrites ? release : acquire;
    if ((onlyWrites && own == acquire) || (opcode == spv::OpAtomicLoad && own == release)) own = relaxed;
    Operands operands{{pointer, type}, builder.getInt32(scope), semantics(own)};
    if (value) operands.emplace_back(value);
    Type* result = onlyWrites                              ? builder.getVoidTy()
                   : opcode == spv::OpAtomicFlagTestAndSet ? builder.getInt1Ty()
                                                           : type;
    return builder.operation(opcode, result, operands);
  }

  /// `name` is such as "add". Null if it is not an update that SPIR-V has.
  Value* update(StringRef name, bool isUnsigned, Value* value) {
    bool isFloat = type->isFloatingPointTy();
    if (isFloat && name == "sub") return access(spv::OpAtomicFAddEXT, builder.CreateFNeg(value));
    spv::Op opcode = StringSwitch<spv::Op>(name)
                         .Cases({"xchg", "exchange"}, spv::OpAtomicExchange)
                         .Case("store", spv::OpAtomicStore)
                         .Case("add", isFloat ? spv::OpAtomicFAddEXT : spv::OpAtomicIAdd)
                         .Case("sub", spv::OpAtomicISub)
                         .Case("min", isFloat      ? spv::OpAtomicFMinEXT
                                      : isUnsigned ? spv::OpAtomicUMin
                                                   : spv::OpAtomicSMin)
                         .Case("max", isFloat      ? spv::OpAtomicFMaxEXT
                                      : isUnsigned ? spv::OpAtomicUMax
                                                   : spv::OpAtomicSMax)
                         .Case("and", spv::OpAtomicAnd)
                         .Case("or", spv::OpAtomicOr)
                         .Case("xor", spv::OpAtomicXor)
                         .Default(spv::OpNop);
    return opcode == spv::OpNop ? nullptr : access(opcode, value);
  }

  /// Returns the old value, as an integer.
  Value* compareExchange(Value* expected, Value* value, uint32_t orderOnFailure) {
    type = builder.getIntNTy(type->getScalarSizeInBits());
    requireCapabilities(spv::OpAtomicCompareExchange);
    if (orderOnFailure == release || orderOnFailure == acquireRelease) orderOnFailure = acquire;
    // SPIR-V does not let a failure order more than a success.
    if (orderOnFailure != relaxed && orderOnFailure != order && order != acquireRelease) order = sequential;
    return builder.operation(spv::OpAtomicCompareExchange, type,
                             {{pointer, type},
                              builder.getInt32(scope),
                              semantics(order),
                              semantics(orderOnFailure),
                              builder.CreateBitCast(value, type),
                              builder.CreateBitCast(expected, type)});
  }

private:
  Value* semantics(uint32_t own) {
    return builder.getInt32(own == relaxed ? own : own | localMemory | globalMemory);
  }

  void requireCapabilities(spv::Op opcode) {
    Binary& binary = builder.binary;
    unsigned bits = type->getScalarSizeInBits();
    if (!type->isFloatingPointTy() && !type->isIntegerTy(32) && !type->isIntegerTy(64))
      binary.refuse("an atomic operation on this type");
    if (type->isIntegerTy(64)) binary.require(spv::CapabilityInt64Atomics);
    if (opcode == spv::OpAtomicFAddEXT)
      binary.require(bits == 16   ? spv::CapabilityAtomicFloat16AddEXT
                     : bits == 32 ? spv::CapabilityAtomicFloat32AddEXT
                                  : spv::CapabilityAtomicFloat64AddEXT);
    if (opcode == spv::OpAtomicFMinEXT || opcode == spv::OpAtomicFMaxEXT)
      binary.require(bits == 16   ? spv::CapabilityAtomicFloat16MinMaxEXT
                     : bits == 32 ? spv::CapabilityAtomicFloat32MinMaxEXT
                                  : spv::CapabilityAtomicFloat64MinMaxEXT);
  }

  Value* pointer;
  Type* type;
  spv::Scope scope;
  uint32_t order;
  OperationBuilder& builder;
};

/// `name` is what follows "atomic_" or "atom_".
Value* lowerOpenCl1Atomic(const BuiltinCall& call, StringRef name, OperationBuilder& builder) {
  bool isLocal = call[0]->getType()->getPointerAddressSpace() == LocalSpace;
  Atomic atomic(call[0], call.parameters[0].data, isLocal ? spv::ScopeWorkgroup : spv::ScopeDevice, relaxed,
                builder);
  if (call.size() == 1 && (name == "inc" || name == "dec"))
    return atomic.access(name == "inc" ? spv::OpAtomicIIncrement : spv::OpAtomicIDecrement, nullptr);
  if (call.size() == 3 && name == "cmpxchg" && call.type()->isIntegerTy())
    return atomic.compareExchange(call[1], call[2], relaxed);
  if (call.size() != 2 || (!call.type()->isIntegerTy() && name != "xchg")) return nullptr;
  return atomic.update(name, call.parameters[0].isUnsigned, call[1]);
}

/// `name` is what follows "atomic_".
Value* lowerOpenCl2Atomic(const BuiltinCall& call, StringRef name, OperationBuilder& builder) {
  bool isExplicit = name.consume_back("_explicit");
  bool compares = name == "compare_exchange_strong" || name == "compare_exchange_weak";
  unsigned firstOrder = compares ? 3 : name == "load" || name.starts_with("flag_") ? 1 : 2;
  unsigned scopeIndex = firstOrder + (compares ? 2 : 1);
  if (call.size() < (isExplicit ? scopeIndex : firstOrder)) return nullptr;
  auto order = [&](unsigned index) { return isExplicit ? semanticsOf(numberOf(call[index])) : sequential; };
  Type* type = call.parameters[0].data;
  Atomic atomic(call[0], type, scopeIndex < call.size() ? scopeOf(call[scopeIndex]) : spv::ScopeDevice,
                order(firstOrder), builder);
  if (name == "init") return builder.CreateStore(call[1], call[0]);
  if (name == "load") return atomic.access(spv::OpAtomicLoad, nullptr);
  if (name == "flag_test_and_set") return atomic.access(spv::OpAtomicFlagTestAndSet, nullptr);
  if (name == "flag_clear") return atomic.access(spv::OpAtomicFlagClear, nullptr);
  if (name.consume_front("fetch_") || name == "store" || name == "exchange")
    return atomic.update(name, call.parameters[0].isUnsigned, call[1]);
  if (!compares) return nullptr;
  Value* expected = builder.CreateLoad(builder.getIntNTy(type->getScalarSizeInBits()), call[1]);
  Value* old = atomic.compareExchange(expected, call[2], order(firstOrder + 1));
  Value* isDone = builder.CreateICmpEQ(old, expected);
  IRBuilder<>(SplitBlockAndInsertIfElse(isDone, call.call.getIterator(), false)).CreateStore(old, call[1]);
  return isDone;
}

Value* fence(spv::Scope scope, uint32_t semantics, OperationBuilder& builder) {
  return builder.operation(spv::OpMemoryBarrier, builder.getVoidTy(),
                           {builder.getInt32(scope), builder.getInt32(semantics)});
}

} // namespace

Value* lowerSynchronisation(const BuiltinCall& call, OperationBuilder& builder) {
  StringRef name = call.name;
  if (call.size() == 0) return nullptr;
  if (name == "barrier" || name == "work_group_barrier" || name == "sub_group_barrier") {
    spv::Scope group = name.starts_with("sub") ? spv::ScopeSubgroup : spv::ScopeWorkgroup;
    uint32_t memory = memoryOf(call[0]);
    return builder.operation(spv::OpControlBarrier, call.type(),
                             {builder.getInt32(group),
                              builder.getInt32(call.size() > 1 ? scopeOf(call[1]) : group),
                              builder.getInt32(memory ? memory | sequential : relaxed)});
  }
  // Programs use these between groups.
  for (auto [own, order] :
       {std::pair{"mem_fence", acquireRelease}, {"read_mem_fence", acquire}, {"write_mem_fence", release}})
    if (name == own) return fence(spv::ScopeDevice, order | memoryOf(call[0]), builder);
  if (name == "atomic_work_item_fence" && call.size() == 3)
    return fence(scopeOf(call[2]), semanticsOf(numberOf(call[1])) | memoryOf(call[0]), builder);
  if (!name.consume_front("atomic_") && !name.consume_front("atom_")) return nullptr;
  if (!call[0]->getType()->isPointerTy() || !call.parameters[0].data) return nullptr;
  bool isC11 = call.call.getCalledFunction()->getName().contains("_Atomic");
  return (isC11 ? lowerOpenCl2Atomic : lowerOpenCl1Atomic)(call, name, builder);
}

Value* lowerAtomicInstruction(Instruction& access, OperationBuilder& builder) {
  constexpr spv::Scope scope = spv::ScopeCrossDevice;
  if (auto* barrier = dyn_cast<FenceInst>(&access))
    return fence(scope, semanticsOf(barrier->getOrdering()) | localMemory | globalMemory, builder);
  auto atomic = [&](const auto& own, Type* type) {
    return Atomic(own.getOperand(own.getPointerOperandIndex()), type, scope, semanticsOf(own.getOrdering()),
                  builder);
  };
  if (auto* load = dyn_cast<LoadInst>(&access))
    return atomic(*load, load->getType()).access(spv::OpAtomicLoad, nullptr);
  if (auto* store = dyn_cast<StoreInst>(&access))
    return atomic(*store, getLoadStoreType(store)).access(spv::OpAtomicStore, store->getValueOperand());
  if (auto* update = dyn_cast<AtomicRMWInst>(&access)) {
    StringRef name = AtomicRMWInst::getOperationName(update->getOperation());
    Value* old = atomic(*update, update->getType())
                     .update(name.ltrim("uf"), name.starts_with("u"), update->getValOperand());
    if (!old) builder.binary.refuse("the atomic operation '" + name + "'");
    return old ? old : PoisonValue::get(update->getType());
  }
  auto& exchange = cast<AtomicCmpXchgInst>(access);
  Value* expected = exchange.getCompareOperand();
  Value* result = PoisonValue::get(exchange.getType());
  if (!expected->getType()->isIntegerTy()) {
    builder.binary.refuse("an atomic operation on this type");
    return result;
  }
  Value* old =
      Atomic(exchange.getPointerOperand(), expected->getType(), scope,
             semanticsOf(exchange.getSuccessOrdering()), builder)
          .compareExchange(expected, exchange.getNewValOperand(), semanticsOf(exchange.getFailureOrdering()));
  result = builder.CreateInsertValue(result, old, 0);
  return builder.CreateInsertValue(result, builder.CreateICmpEQ(old, expected), 1);
}

} // namespace weft::compiler::spirv
