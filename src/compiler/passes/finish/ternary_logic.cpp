#include "compiler/passes/finish/ternary_logic.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr unsigned registerBits = 512;
constexpr size_t fewestOperations = 3;
constexpr size_t mostOperations = 8;
/// Bit `n` of each is that input's value in row `n` of a truth table.
constexpr std::array<uint8_t, 3> columns{0xf0, 0xcc, 0xaa};

bool isLogic(const Value* value) {
  const auto* operation = dyn_cast<Instruction>(value);
  return operation && operation->isBitwiseLogicOp();
}

bool isAllOnes(const Value* value) { return isa<Constant>(value) && cast<Constant>(value)->isAllOnesValue(); }

/// Operations that only their root uses, each after its user, and what they work on.
struct Cone {
  SmallVector<Instruction*> operations;
  SmallSetVector<Value*, 8> inputs;
};

/// The largest with three inputs that a search in breadth finds.
Cone coneOf(Instruction& root) {
  Cone best;
  Cone cone;
  for (Instruction* next = &root; next && cone.operations.size() < mostOperations;) {
    cone.operations.push_back(next);
    cone.inputs.remove(next);
    cone.inputs.insert_range(make_filter_range(next->operand_values(), std::not_fn(isAllOnes)));
    if (cone.inputs.size() == columns.size()) best = cone;
    const auto* inner = find_if(cone.inputs, [&](Value* input) {
      return isLogic(input) && input->hasOneUse() &&
             cast<Instruction>(input)->getParent() == root.getParent();
    });
    next = inner == cone.inputs.end() ? nullptr : cast<Instruction>(*inner);
  }
  return best;
}

uint8_t truthTable(const Value* value, const Cone& cone) {
  if (const auto* input = find(cone.inputs, value); input != cone.inputs.end())
    return columns[input - cone.inputs.begin()];
  if (isAllOnes(value)) return 0xff;
  const auto* operation = cast<Instruction>(value);
  uint8_t left = truthTable(operation->getOperand(0), cone);
  uint8_t right = truthTable(operation->getOperand(1), cone);
  return operation->getOpcode() == Instruction::And  ? left & right
         : operation->getOpcode() == Instruction::Or ? left | right
                                                     : left ^ right;
}

void join(Instruction& root, const Cone& cone) {
  IRBuilder<> builder(&root);
  auto* type = cast<FixedVectorType>(root.getType());
  unsigned lanes = registerBits / type->getScalarSizeInBits();
  Intrinsic::ID id =
      lanes == 16 ? Intrinsic::x86_avx512_pternlog_d_512 : Intrinsic::x86_avx512_pternlog_q_512;
  SmallVector<Value*> parts;
  for (unsigned first = 0; first < type->getNumElements(); first += lanes) {
    SmallVector<Value*> operands;
    for (Value* input : cone.inputs)
      operands.push_back(builder.CreateShuffleVector(input, createSequentialMask(first, lanes, 0)));
    operands.push_back(builder.getInt32(truthTable(&root, cone)));
    parts.push_back(builder.CreateIntrinsic(id, operands));
  }
  root.replaceAllUsesWith(parts.size() > 1 ? concatenateVectors(builder, parts) : parts.front());
  for (Instruction* operation : cone.operations) operation->eraseFromParent();
}

} // namespace

void joinTernaryLogic(Function& function, Lowering& lowering) {
  if (!lowering.unit.hasMaskRegisters) return;
  SmallVector<WeakVH> roots;
  for (Instruction& operation : instructions(function))
    if (Type* type = operation.getType(); isLogic(&operation) && type->isVectorTy() &&
                                          is_contained({32U, 64U}, type->getScalarSizeInBits()) &&
                                          type->getPrimitiveSizeInBits() % registerBits == 0)
      roots.emplace_back(&operation);
  for (Value* root : reverse(roots))
    if (Cone cone = root ? coneOf(*cast<Instruction>(root)) : Cone();
        cone.operations.size() >= fewestOperations)
      join(*cast<Instruction>(root), cone);
}

} // namespace weft::compiler
