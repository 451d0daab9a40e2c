#include "compiler/backends/fpga/channel_ends.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/fpga_dialect.h"
#include "compiler/common/primitives.h"
#include "compiler/report/report.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler::fpga {
namespace {

/// The values that are constants in one copy of a kernel.
class Copy {
public:
  Copy(const KernelDesign& kernel, uint64_t number) {
    for (auto [id, count] : zip(ids, kernel.computeUnits)) {
      id = number % count;
      number /= count;
    }
  }

  Constant* valueOf(Value* value, unsigned depth = 0) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction) return dyn_cast<Constant>(value);
    if (auto found = known.find(value); found != known.end()) return found->second;
    Constant* result = depth < deepest ? fold(*instruction, depth + 1) : nullptr;
    return known[value] = result;
  }

  /// False if a branch on the copy's id leads past the block.
  bool mayReach(const BasicBlock& block, const DominatorTree& dominators) {
    for (const DomTreeNode* node = dominators.getNode(&block); node; node = node->getIDom()) {
      BasicBlock* entered = node->getBlock();
      BasicBlock* before = entered->getUniquePredecessor();
      if (!before || before->getUniqueSuccessor()) continue;
      Instruction* jump = before->getTerminator();
      auto* condition = dyn_cast_if_present<ConstantInt>(valueOf(jump->getOperand(0)));
      if (!condition) continue;
      auto* cases = dyn_cast<SwitchInst>(jump);
      if (entered != (cases ? cases->findCaseValue(condition)->getCaseSuccessor()
                            : jump->getSuccessor(condition->isZero())))
        return false;
    }
    return true;
  }

private:
  static constexpr unsigned deepest = 64;

  Constant* fold(Instruction& instruction, unsigned depth) {
    if (isa<PHINode>(instruction) || instruction.mayWriteToMemory()) return nullptr;
    SmallVector<Constant*> operands;
    for (Value* operand : instruction.operand_values())
      if (!operands.emplace_back(valueOf(operand, depth))) return nullptr;
    if (calleeName(instruction) != primitive::computeId)
      return ConstantFoldInstOperands(&instruction, operands, instruction.getDataLayout());
    auto* dimension = dyn_cast<ConstantInt>(operands.front());
    if (!dimension) return nullptr;
    return ConstantInt::get(instruction.getType(),
                            dimension->getZExtValue() < ids.size() ? ids[dimension->getZExtValue()] : 0);
  }

  std::array<uint64_t, 3> ids{};
  DenseMap<const Value*, Constant*> known;
};

auto keyOf(const ChannelEnd& end) { return std::tie(end.place, end.channel, end.isWrite, end.isBlocking); }

void addEnd(ChannelEnd end, KernelDesign& design) {
  if (end.elements.empty()) return;
  end.place.column = 0;
  for (ChannelEnd& known : design.ends)
    if (keyOf(known) == keyOf(end)) return known.elements.merge(end.elements);
  design.ends.push_back(std::move(end));
}

void addChannelCall(CallInst& call, Copy& copy, KernelDesign& design) {
  const DataLayout& layout = call.getDataLayout();
  Constant* exact = copy.valueOf(call.getArgOperand(0));
  SmallVector<const Value*> objects;
  getUnderlyingObjects(exact ? exact : call.getArgOperand(0), objects, nullptr, 0);
  for (const Value* object : objects) {
    const auto* variable = dyn_cast<GlobalVariable>(object);
    std::optional<ChannelDeclaration> declared = variable ? channelOf(*variable) : std::nullopt;
    if (!declared) continue;
    StringRef name = calleeName(call);
    ChannelEnd end{{declared->name,
                    {declared->extents.begin(), declared->extents.end()},
                    uint64_t{declared->packetBytes} * 8,
                    declared->depth,
                    declared->io},
                   placeOf(call),
                   name == primitive::channelWrite || name == primitive::channelTryWrite,
                   name == primitive::channelWrite || name == primitive::channelRead,
                   {}};
    uint64_t count = layout.getTypeAllocSize(variable->getValueType());
    APInt offset(layout.getIndexTypeSizeInBits(variable->getType()), 0);
    if (exact && exact->stripAndAccumulateConstantOffsets(layout, offset, true) == variable) {
      if (offset.ult(count)) end.elements.insert(offset.getZExtValue());
    } else {
      for (uint64_t element = 0; element < count; ++element) end.elements.insert(element);
    }
    addEnd(std::move(end), design);
  }
}

void addPipeCall(const CallInst& call, const image::KernelInfo& info, KernelDesign& design) {
  const auto* pipe = dyn_cast<Argument>(getUnderlyingObject(call.getArgOperand(0), 0));
  const auto* bytes = dyn_cast<ConstantInt>(call.getArgOperand(call.arg_size() - 1));
  if (!pipe || !bytes) return;
  const image::KernelArgument& argument = info.arguments[pipe->getArgNo()];
  addEnd({{argument.name, {}, bytes->getZExtValue() * 8, 0, {}, true},
          placeOf(call),
          argument.access == image::AccessQualifier::WriteOnly,
          argument.isBlocking,
          {0}},
         design);
}

} // namespace

void findChannelEnds(Function& kernel, const image::KernelInfo& info, const DominatorTree& dominators,
                     KernelDesign& design) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(kernel)) {
    StringRef name = calleeName(instruction);
    if (is_contained<StringRef>({primitive::channelRead, primitive::channelWrite, primitive::channelTryRead,
                                 primitive::channelTryWrite},
                                name))
      calls.push_back(cast<CallInst>(&instruction));
    else if (name.starts_with(primitive::pipeTransferPrefix))
      addPipeCall(cast<CallInst>(instruction), info, design);
  }
  for (uint64_t number = 0; number < (design.isAutorun ? design.copies() : 1); ++number) {
    Copy copy(design, number);
    for (CallInst* call : calls)
      if (copy.mayReach(*call->getParent(), dominators)) addChannelCall(*call, copy, design);
  }
  sort(design.ends,
       [](const ChannelEnd& left, const ChannelEnd& right) { return keyOf(left) < keyOf(right); });
}

} // namespace weft::compiler::fpga
