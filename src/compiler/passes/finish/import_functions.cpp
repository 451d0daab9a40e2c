#include "compiler/passes/finish/import_functions.h"

#include "abi/cpu.h"
#include "compiler/analysis/item_function.h"
#include "compiler/common/components.h"
#include "compiler/common/primitives.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr unsigned narrowestRegister = 128;
constexpr StringLiteral rarePrefix = "rare_";

/// The number of lanes in each imported call that `call` becomes.
unsigned importedLanes(const CallInst& call, const VectorUnit& unit) {
  unsigned bits = call.getType()->getScalarSizeInBits();
  if (!call.getType()->isVectorTy()) return 1;
  unsigned lanes =
      std::clamp(componentCount(call.getType()), narrowestRegister / bits, unit.registerBits / bits);
  // SVE has no size between NEON's and its own.
  return unit.isSve && lanes * bits > narrowestRegister ? unit.registerBits / bits : lanes;
}

/// A call on one register's worth, which is passed as a scalable vector if only SVE has such registers.
Value* callOnRegisters(IRBuilder<>& builder, Value* callee, SmallVector<Value*> arguments, bool isSve) {
  Type* given = arguments.front()->getType();
  Type* type = given;
  if (isSve && given->getPrimitiveSizeInBits() > narrowestRegister) {
    type = ScalableVectorType::get(given->getScalarType(), narrowestRegister / given->getScalarSizeInBits());
    for (Value*& argument : arguments)
      argument = builder.CreateInsertVector(type, PoisonValue::get(type), argument, uint64_t{0});
  }
  CallInst* call = builder.CreateCall(
      FunctionType::get(type, SmallVector<Type*>(arguments.size(), type), false), callee, arguments);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  return type == given ? call : builder.CreateExtractVector(given, call, uint64_t{0});
}

/// Empty if the call is no import.
std::string importName(const CallInst& call, const VectorUnit& unit) {
  StringRef name = call.getCalledOperand()->getName();
  if (name.consume_front(primitive::importPrefix)) return name.str();
  if (!name.consume_front(primitive::mathPrefix)) return {};
  name.consume_front(rarePrefix);
  auto [function, type] = name.split('.').first.rsplit('_');
  return formatv("{0}.{1}.{2}", function, type, importedLanes(call, unit));
}

void callThrough(CallInst& call, GlobalVariable& table, size_t index, const VectorUnit& unit) {
  IRBuilder<> builder(&call);
  LoadInst* callee = builder.CreateLoad(
      builder.getPtrTy(), builder.CreateConstInBoundsGEP1_64(builder.getPtrTy(), &table, index));
  callee->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(call.getContext(), {}));
  if (!isImportedMath(call)) return call.setCalledOperand(callee);
  unsigned lanes = importedLanes(call, unit);
  unsigned total = componentCount(call.getType());
  SmallVector<Value*> results;
  for (unsigned first = 0; first < total; first += lanes) {
    auto picks = to_vector(
        map_range(seq(lanes), [&](unsigned lane) { return static_cast<int>((first + lane) % total); }));
    auto arguments = to_vector(map_range(call.args(), [&](Value* argument) {
      return lanes == 1 ? argument : builder.CreateShuffleVector(argument, picks);
    }));
    results.push_back(callOnRegisters(builder, callee, std::move(arguments), unit.isSve));
  }
  Value* result = results.size() > 1 ? concatenateVectors(builder, results) : results.front();
  if (total < lanes) result = builder.CreateShuffleVector(result, createSequentialMask(0, total, 0));
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

/// Puts the calls to `math` behind a function that preserves all registers, and takes its operands in memory.
void shieldRegisters(Function& math, const VectorUnit& unit) {
  if (math.use_empty()) return;
  IRBuilder<> builder(math.getContext());
  Type* type = math.getReturnType();
  auto slot = [&](Value* memory, unsigned index) { return builder.CreateConstGEP1_32(type, memory, index); };
  auto calls = to_vector(map_range(math.users(), [](User* user) { return cast<CallInst>(user); }));
  Function* shield = Function::Create(FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false),
                                      GlobalValue::InternalLinkage, "weft.shield", math.getParent());
  shield->addFnAttrs(
      AttrBuilder(math.getContext(), calls.front()->getFunction()->getAttributes().getFnAttrs()));
  // Clearing the registers' upper halves on return would undo their restoration.
  if (math.getParent()->getTargetTriple().isX86())
    shield->addFnAttr("target-features",
                      shield->getFnAttribute("target-features").getValueAsString().str() + ",-vzeroupper");
  // The usual convention for this keeps only the low 128 bits of SVE's registers.
  CallingConv::ID convention = unit.isSve && unit.registerBits > narrowestRegister
                                   ? CallingConv::AArch64_SVE_VectorCall
                                   : CallingConv::PreserveAll;
  shield->setCallingConv(convention);
  builder.SetInsertPoint(BasicBlock::Create(math.getContext(), "", shield));
  SmallVector<Value*> operands;
  for (unsigned index = 0; index < math.arg_size(); ++index)
    operands.push_back(builder.CreateAlignedLoad(type, slot(shield->getArg(0), index), Align(1)));
  builder.CreateAlignedStore(builder.CreateCall(&math, operands), shield->getArg(0), Align(1));
  builder.CreateRetVoid();

  DenseMap<Function*, AllocaInst*> memories;
  for (CallInst* call : calls) {
    AllocaInst*& memory = memories[call->getFunction()];
    if (!memory)
      memory = new AllocaInst(ArrayType::get(type, math.arg_size()), 0, nullptr, Align(16), "",
                              call->getFunction()->getEntryBlock().begin());
    builder.SetInsertPoint(call);
    for (auto [index, operand] : enumerate(call->args()))
      builder.CreateAlignedStore(operand, slot(memory, index), Align(1));
    builder.CreateCall(shield, memory)->setCallingConv(convention);
    call->replaceAllUsesWith(builder.CreateAlignedLoad(type, memory, Align(1)));
    call->eraseFromParent();
  }
}

} // namespace

Error importFunctions(Lowering& lowering) {
  Module& module = lowering.module;
  const VectorUnit& unit = lowering.unit;
  for (Function& function : module)
    if (StringRef name = function.getName();
        name.consume_front(primitive::mathPrefix) && name.starts_with(rarePrefix))
      shieldRegisters(function, unit);
  std::vector<std::string>& names = lowering.native.imports;
  SmallVector<std::pair<CallInst*, size_t>> calls;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      std::string name = call ? importName(*call, unit) : "";
      if (name.empty()) continue;
      calls.emplace_back(call, find(names, name) - names.begin());
      if (calls.back().second == names.size()) names.push_back(name);
    }
  }
  if (names.empty()) return Error::success();
  auto* type = ArrayType::get(PointerType::getUnqual(module.getContext()), names.size());
  auto* table = new GlobalVariable(module, type, false, GlobalValue::ExternalLinkage,
                                   Constant::getNullValue(type), abi::importTable);
  table->setExternallyInitialized(true);
  table->setVisibility(GlobalValue::ProtectedVisibility);
  for (auto [call, index] : calls) callThrough(*call, *table, index, unit);
  return Error::success();
}

} // namespace weft::compiler
