#include "compiler/backends/spirv/write_function.h"

#include "compiler/backends/spirv/opcodes.h"
#include "compiler/backends/spirv/operation.h"
#include "compiler/common/primitives.h"
#include "compiler/common/source_names.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace weft::compiler::spirv {
namespace {

/// The specification's limits.
constexpr unsigned mostParameters = 255;
constexpr unsigned mostCases = 16383;

/// Looks through the instructions that are not written.
const Value* original(const Value* value) {
  while (isa<FreezeInst>(value) || opcodeOf(*value) == spv::OpCopyObject)
    value = cast<User>(value)->getOperand(isa<CallInst>(value));
  return value;
}

uint32_t wordOf(const Value* constant) { return cast<ConstantInt>(constant)->getZExtValue(); }

void appendAccess(Words& operands, Align alignment, bool isVolatile) {
  operands.append({uint32_t{spv::MemoryAccessAlignedMask} | (isVolatile ? spv::MemoryAccessVolatileMask : 0U),
                   Lo_32(alignment.value())});
}

class FunctionWriter {
public:
  FunctionWriter(const Function& function, Declarations& declarations, Binary& binary)
      : function(function), declarations(declarations), binary(binary),
        section(function.isDeclaration() ? Section::ImportedFunctions : Section::Functions) {}

  void run() {
    writeHeader();
    if (!function.isDeclaration())
      for (const BasicBlock* block : ReversePostOrderTraversal<const Function*>(&function)) {
        add(spv::OpLabel, {idOf(block)});
        for (const Instruction& instruction : *block) {
          binary.place = instruction.getDebugLoc();
          if (instruction.isTerminator()) castForPhis(*block);
          if (original(&instruction) == &instruction) write(instruction);
        }
      }
    add(spv::OpFunctionEnd, {});
  }

private:
  void add(spv::Op opcode, ArrayRef<uint32_t> operands) { binary.add(section, opcode, operands); }

  Id idOf(const Value* value) {
    Id& id = ids[value];
    if (!id) id = binary.newId();
    return id;
  }

  Id typeOf(const Value& value) {
    return value.getType()->isPointerTy()
               ? declarations.pointerType(value.getType(), declarations.pointeeOf(value))
               : declarations.type(value.getType());
  }

  /// Whether `use` must add a cast.
  bool needsCast(const Value* value, Type* pointee) {
    return value->getType()->isPointerTy() && !isa<ConstantData>(value) &&
           typeOf(*value) != declarations.pointerType(value->getType(), pointee);
  }

  /// An operand. A pointer is cast to point to `pointee`, or to bytes; that cast is given the id `cast`.
  Id use(const Value* value, Type* pointee = nullptr, Id cast = 0) {
    value = original(value);
    const auto* variable = dyn_cast<GlobalVariable>(value);
    if (const auto* constant = dyn_cast<Constant>(value); constant && !variable)
      return declarations.constant(*constant, pointee);
    Id id = variable ? declarations.variable(*variable) : idOf(value);
    if (!needsCast(value, pointee)) return id;
    if (!cast) cast = binary.newId();
    add(spv::OpBitcast, {declarations.pointerType(value->getType(), pointee), cast, id});
    return cast;
  }

  /// Gives `instruction` its value.
  void define(const Instruction& instruction, spv::Op opcode, ArrayRef<uint32_t> operands) {
    Words all{typeOf(instruction), idOf(&instruction)};
    append_range(all, operands);
    add(opcode, all);
  }

  Words uses(User::const_op_range operands) {
    Words words;
    for (const Value* operand : operands) words.push_back(use(operand));
    return words;
  }

  void writeHeader() {
    if (function.isVarArg() || function.arg_size() > mostParameters)
      binary.refuse("the parameters of '" + sourceNameOf(function) + "'");
    Words signature{declarations.type(function.getReturnType())};
    for (const Argument& argument : function.args()) signature.push_back(typeOf(argument));
    uint32_t control = function.hasFnAttribute(Attribute::NoInline)       ? spv::FunctionControlDontInlineMask
                       : function.hasFnAttribute(Attribute::AlwaysInline) ? spv::FunctionControlInlineMask
                                                                          : spv::FunctionControlMaskNone;
    add(spv::OpFunction, {signature[0], declarations.function(function), control,
                          binary.intern(spv::OpTypeFunction, {}, signature)});
    const MDNode* names = function.getMetadata("kernel_arg_name");
    for (const Argument& argument : function.args()) {
      Id id = idOf(&argument);
      add(spv::OpFunctionParameter, {typeOf(argument), id});
      binary.name(id, names ? cast<MDString>(names->getOperand(argument.getArgNo()))->getString()
                            : argument.getName());
      for (auto [kind, attribute] : {std::pair{Attribute::ByVal, spv::FunctionParameterAttributeByVal},
                                     {Attribute::NoAlias, spv::FunctionParameterAttributeNoAlias}})
        if (argument.hasAttribute(kind)) binary.decorate(id, spv::DecorationFuncParamAttr, {attribute});
      if (MaybeAlign alignment = argument.getParamAlign())
        binary.decorate(id, spv::DecorationAlignment, {Lo_32(alignment->value())});
    }
  }

  Id castFor(const Use& incoming) {
    Id& id = phiCasts[&incoming];
    if (!id) id = binary.newId();
    return id;
  }

  /// A pointer that flows into a phi is cast at the end of the block that it comes from.
  void castForPhis(const BasicBlock& block) {
    for (const BasicBlock* next : successors(&block))
      for (const PHINode& phi : next->phis()) {
        if (!phi.getType()->isPointerTy()) continue;
        const Use& incoming = phi.getOperandUse(phi.getBasicBlockIndex(&block));
        if (needsCast(original(incoming), nullptr)) use(incoming, nullptr, castFor(incoming));
      }
  }

  void writePhi(const PHINode& phi) {
    Words operands;
    for (const Use& incoming : phi.incoming_values())
      operands.append({needsCast(original(incoming), nullptr) ? castFor(incoming) : use(incoming),
                       idOf(phi.getIncomingBlock(incoming))});
    define(phi, spv::OpPhi, operands);
  }

  void writeSwitch(const SwitchInst& choice) {
    if (choice.getNumCases() > mostCases)
      binary.refuse("a switch with " + Twine(choice.getNumCases()) + " cases");
    Words operands{use(choice.getCondition()), idOf(choice.getDefaultDest())};
    for (const auto& branch : choice.cases()) {
      uint64_t value = branch.getCaseValue()->getZExtValue();
      operands.push_back(Lo_32(value));
      if (branch.getCaseValue()->getBitWidth() == 64) operands.push_back(Hi_32(value));
      operands.push_back(idOf(branch.getCaseSuccessor()));
    }
    add(spv::OpSwitch, operands);
  }

  void writeOperation(const CallInst& call, spv::Op opcode) {
    Words operands;
    for (unsigned index = 1; index < call.arg_size(); ++index)
      operands.push_back(call.getAttributes().hasParamAttr(index, Attribute::ImmArg)
                             ? wordOf(call.getArgOperand(index))
                             : use(call.getArgOperand(index), call.getParamElementType(index)));
    if (opcode == spv::OpConstantSampler)
      ids[&call] = binary.intern(opcode, typeOf(call), operands);
    else if (call.getType()->isVoidTy() && opcode != spv::OpExtInst)
      add(opcode, operands);
    else
      define(call, opcode, operands);
    if (const MDNode* decorations = call.getMetadata(decorationsTag))
      for (const MDOperand& decoration : decorations->operands()) {
        const auto* list = mdconst::extract<Constant>(decoration);
        Words words{idOf(&call)};
        while (const Constant* word = list->getAggregateElement(words.size() - 1))
          words.push_back(wordOf(word));
        binary.add(Section::Decorations, spv::OpDecorate, words);
      }
  }

  void writeCall(const CallInst& call) {
    if (std::optional<spv::Op> opcode = opcodeOf(call)) return writeOperation(call, *opcode);
    if (const auto* copy = dyn_cast<MemCpyInst>(&call)) {
      Words operands{use(copy->getRawDest()), use(copy->getRawSource()), use(copy->getLength())};
      appendAccess(operands, std::min(copy->getDestAlign().valueOrOne(), copy->getSourceAlign().valueOrOne()),
                   copy->isVolatile());
      return add(spv::OpCopyMemorySized, operands);
    }
    const Function* callee = call.getCalledFunction();
    if (!callee) return binary.refuse(call.isInlineAsm() ? "inline assembly" : "a call through a pointer");
    if (callee->isIntrinsic() || callee->getName().starts_with(primitive::prefix) ||
        callee->getCallingConv() == CallingConv::SPIR_KERNEL)
      return binary.refuse("a call of '" + sourceNameOf(*callee) + "'");
    Words operands{declarations.function(*callee)};
    for (auto [argument, parameter] : zip(call.args(), callee->args()))
      operands.push_back(use(argument, declarations.pointeeOf(parameter)));
    define(call, spv::OpFunctionCall, operands);
  }

  void writeVariable(const AllocaInst& variable) {
    if (!variable.isStaticAlloca() || variable.isArrayAllocation())
      return binary.refuse("private memory that is allocated at run time");
    define(variable, spv::OpVariable, {spv::StorageClassFunction});
    binary.name(idOf(&variable), variable.getName());
    binary.decorate(idOf(&variable), spv::DecorationAlignment, {Lo_32(variable.getAlign().value())});
  }

  /// `extractelement` and `insertelement`, whose last operand is the index.
  void writeElementAccess(const Instruction& access, spv::Op fixed, spv::Op dynamic) {
    const auto* index = dyn_cast<ConstantInt>(access.getOperand(access.getNumOperands() - 1));
    if (!index || index->uge(cast<FixedVectorType>(access.getOperand(0)->getType())->getNumElements()))
      return define(access, dynamic, uses(access.operands()));
    Words operands = uses(drop_end(access.operands()));
    std::ranges::reverse(operands);
    operands.push_back(index->getZExtValue());
    define(access, fixed, operands);
  }

  void writeArithmetic(const Instruction& instruction) {
    std::optional<spv::Op> opcode = arithmeticOpcode(instruction);
    if (!opcode) return binary.refuse(Twine("this '") + instruction.getOpcodeName() + "' instruction");
    define(instruction, *opcode, uses(instruction.operands()));
    if (is_contained({spv::OpIAdd, spv::OpISub, spv::OpIMul}, *opcode) && instruction.hasNoSignedWrap()) {
      // Without this, a reader cannot tell that `int` indices are consecutive.
      binary.requireExtension("SPV_KHR_no_integer_wrap_decoration");
      binary.decorate(idOf(&instruction), spv::DecorationNoSignedWrap);
    }
    if (isa<BinaryOperator>(instruction) && isa<FPMathOperator>(instruction))
      if (uint32_t mode = fastMathMode(instruction.getFastMathFlags()))
        binary.decorate(idOf(&instruction), spv::DecorationFPFastMathMode, {mode});
  }

  void write(const Instruction& instruction) {
    auto operand = [&](unsigned index, Type* pointee = nullptr) {
      return use(instruction.getOperand(index), pointee);
    };
    Words operands;
    switch (instruction.getOpcode()) {
    case Instruction::Ret:
      return instruction.getNumOperands() ? add(spv::OpReturnValue, {operand(0)}) : add(spv::OpReturn, {});
    case Instruction::Br:
      if (instruction.getNumSuccessors() == 1) return add(spv::OpBranch, {idOf(instruction.getSuccessor(0))});
      return add(spv::OpBranchConditional,
                 {operand(0), idOf(instruction.getSuccessor(0)), idOf(instruction.getSuccessor(1))});
    case Instruction::Switch: return writeSwitch(cast<SwitchInst>(instruction));
    case Instruction::Unreachable: return add(spv::OpUnreachable, {});
    case Instruction::PHI: return writePhi(cast<PHINode>(instruction));
    case Instruction::Call: return writeCall(cast<CallInst>(instruction));
    case Instruction::Alloca: return writeVariable(cast<AllocaInst>(instruction));
    case Instruction::Load:
      operands = {operand(0, instruction.getType())};
      appendAccess(operands, getLoadStoreAlignment(&instruction), instruction.isVolatile());
      return define(instruction, spv::OpLoad, operands);
    case Instruction::Store:
      operands = {operand(1, getLoadStoreType(&instruction)), operand(0)};
      appendAccess(operands, getLoadStoreAlignment(&instruction), instruction.isVolatile());
      return add(spv::OpStore, operands);
    case Instruction::GetElementPtr: {
      const auto& step = cast<GetElementPtrInst>(instruction);
      operands = {operand(0, step.getSourceElementType())};
      operands.append(uses(step.indices()));
      return define(step, step.isInBounds() ? spv::OpInBoundsPtrAccessChain : spv::OpPtrAccessChain,
                    operands);
    }
    case Instruction::ExtractElement:
      return writeElementAccess(instruction, spv::OpCompositeExtract, spv::OpVectorExtractDynamic);
    case Instruction::InsertElement:
      return writeElementAccess(instruction, spv::OpCompositeInsert, spv::OpVectorInsertDynamic);
    case Instruction::ShuffleVector:
      operands = uses(instruction.operands());
      // Both have -1 for an undefined component.
      append_range(operands, cast<ShuffleVectorInst>(instruction).getShuffleMask());
      return define(instruction, spv::OpVectorShuffle, operands);
    case Instruction::ExtractValue:
      operands = {operand(0)};
      append_range(operands, cast<ExtractValueInst>(instruction).indices());
      return define(instruction, spv::OpCompositeExtract, operands);
    case Instruction::InsertValue:
      operands = {operand(1), operand(0)};
      append_range(operands, cast<InsertValueInst>(instruction).indices());
      return define(instruction, spv::OpCompositeInsert, operands);
    default: return writeArithmetic(instruction);
    }
  }

  const Function& function;
  Declarations& declarations;
  Binary& binary;
  Section section;
  DenseMap<const Value*, Id> ids;
  DenseMap<const Use*, Id> phiCasts;
};

} // namespace

void writeFunction(const Function& function, Declarations& declarations, Binary& binary) {
  binary.place = {};
  FunctionWriter(function, declarations, binary).run();
}

} // namespace weft::compiler::spirv
