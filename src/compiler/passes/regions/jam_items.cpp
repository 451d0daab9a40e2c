#include "compiler/passes/regions/jam_items.h"

#include "compiler/common/primitives.h"

using namespace llvm;

namespace weft::compiler {
namespace {

class Jammer {
public:
  Jammer(const ShapeAnalysis& across, unsigned count)
      : across(across), function(across.function()), builder(function.getContext()), others(count - 1) {}

  std::vector<JammedItem> run(function_ref<void(IRBuilder<>&, uint64_t, JammedItem&)> offsetIds) {
    SmallVector<Instruction*> originals;
    for (const ControlPlan::Step& step : across.control().steps())
      if (step.block) append_range(originals, make_pointer_range(*step.block));
    builder.SetInsertPoint(&function.getEntryBlock().front());
    for (auto [index, item] : enumerate(others)) offsetIds(builder, index + 1, item);
    for (Instruction* original : originals)
      if (!original->isTerminator() && differs(*original)) repeat(*original);
    for (auto [copy, item] : copies)
      for (Use& operand : copy->operands()) operand = inItem(operand, *item);
    for (BasicBlock& block : function)
      if (Value* condition = branchCondition(block); condition && !across(condition).isUniform())
        giveUpUnlessAgreed(block, condition);
    return std::move(others);
  }

private:
  static Value* inItem(Value* value, const JammedItem& item) { return item.lookup_or(value, value); }

  bool differs(const Instruction& step) const {
    return step.getType()->isVoidTy()
               ? any_of(step.operands(), [&](const Value* operand) { return !across(operand).isUniform(); })
               : !across(&step).isUniform();
  }

  void repeat(Instruction& original) {
    for (JammedItem& item : reverse(others)) {
      Instruction* copy = original.clone();
      copy->insertAfter(original.getIterator());
      item[&original] = copy;
      copies.emplace_back(copy, &item);
    }
  }

  void giveUpUnlessAgreed(BasicBlock& block, Value* condition) {
    builder.SetInsertPoint(block.getTerminator());
    Value* disagree = builder.getFalse();
    for (const JammedItem& item : others)
      disagree = builder.CreateOr(builder.CreateXor(inItem(condition, item), condition), disagree);
    builder.CreateCall(function.getParent()->getOrInsertFunction(primitive::giveUp, builder.getVoidTy(),
                                                                 builder.getInt1Ty()),
                       disagree);
  }

  const ShapeAnalysis& across;
  Function& function;
  IRBuilder<> builder;
  std::vector<JammedItem> others;
  SmallVector<std::pair<Instruction*, const JammedItem*>> copies;
};

} // namespace

std::vector<JammedItem> jamItems(const ShapeAnalysis& across, unsigned count,
                                 function_ref<void(IRBuilder<>&, uint64_t, JammedItem&)> offsetIds) {
  return Jammer(across, count).run(offsetIds);
}

} // namespace weft::compiler
