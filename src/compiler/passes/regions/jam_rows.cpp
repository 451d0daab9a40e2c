#include "compiler/passes/regions/jam_rows.h"

#include "compiler/pipeline/normalise.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

class Jammer {
public:
  Jammer(const ShapeAnalysis& across, unsigned rows)
      : across(across), function(across.function()), builder(function.getContext()), others(rows - 1) {}

  void run(const Kernel& kernel) {
    SmallVector<Instruction*> originals;
    for (const ControlPlan::Step& step : across.control().steps())
      if (step.block) append_range(originals, make_pointer_range(*step.block));
    offsetIds(kernel);
    for (Instruction* original : originals)
      if (!original->isTerminator() && differs(*original)) repeat(*original);
    for (auto [copy, row] : copies)
      for (Use& operand : copy->operands()) operand = inRow(operand, *row);
    for (BasicBlock& block : function)
      if (Value* condition = branchCondition(block); condition && !across(condition).isUniform())
        giveUpUnlessAgreed(block, condition);
  }

private:
  /// A later row's form of each value that differs from the first row's.
  using Row = DenseMap<Value*, Value*>;

  static Value* inRow(Value* value, const Row& row) { return row.lookup_or(value, value); }

  bool differs(const Instruction& step) const {
    return step.getType()->isVoidTy()
               ? any_of(step.operands(), [&](const Value* operand) { return !across(operand).isUniform(); })
               : !across(&step).isUniform();
  }

  void offsetIds(const Kernel& kernel) {
    builder.SetInsertPoint(&function.getEntryBlock().front());
    unsigned dimension = kernel.schedule.nextDimension();
    Value* rowLength = paramOf(function, Param::LocalSize, kernel.schedule.dimension);
    for (auto [index, row] : enumerate(others)) {
      Value* distance = builder.getInt64(index + 1);
      for (Value* id :
           {paramOf(function, Param::LocalId, dimension), paramOf(function, Param::GlobalId, dimension)})
        row[id] = builder.CreateNUWAdd(id, distance);
      Value* item = paramOf(function, Param::Item);
      if (kernel.regions.size() > 1)
        row[item] = builder.CreateNUWAdd(item, builder.CreateNUWMul(distance, rowLength));
    }
  }

  void repeat(Instruction& original) {
    for (Row& row : reverse(others)) {
      Instruction* copy = original.clone();
      copy->insertAfter(original.getIterator());
      row[&original] = copy;
      copies.emplace_back(copy, &row);
    }
  }

  void giveUpUnlessAgreed(BasicBlock& block, Value* condition) {
    builder.SetInsertPoint(block.getTerminator());
    Value* disagree = builder.getFalse();
    for (const Row& row : others)
      disagree = builder.CreateOr(builder.CreateXor(inRow(condition, row), condition), disagree);
    builder.CreateCall(function.getParent()->getOrInsertFunction(primitive::giveUp, builder.getVoidTy(),
                                                                 builder.getInt1Ty()),
                       disagree);
  }

  const ShapeAnalysis& across;
  Function& function;
  IRBuilder<> builder;
  std::vector<Row> others;
  SmallVector<std::pair<Instruction*, const Row*>> copies;
};

} // namespace

void jamRows(Kernel& kernel, Lowering& lowering) {
  for (Region& region : kernel.regions) {
    if (region.schedule.rows == 1) continue;
    ValueToValueMapTy clones;
    region.jammed = CloneFunction(region.function, clones);
    region.jammed->setName(region.function->getName() + ".rows" + Twine(region.schedule.rows));
    Jammer(lowering.optimiser.shapes(*region.jammed, {kernel.schedule.nextDimension(), true}),
           region.schedule.rows)
        .run(kernel);
    lowering.optimiser.forget(*region.jammed);
  }
}

} // namespace weft::compiler
