#include "compiler/backends/machine_statistics.h"

#include <llvm/CodeGen/MachineDominators.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineLoopInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/Object/ELFObjectFile.h>

using namespace llvm;

namespace weft::compiler {
namespace {

class StatisticsPass final : public MachineFunctionPass {
public:
  explicit StatisticsPass(MachineStatistics& statistics)
      : MachineFunctionPass(identity), statistics(statistics) {}

  StringRef getPassName() const override { return "Count instructions and spills"; }
  void getAnalysisUsage(AnalysisUsage& usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction& function) override {
    MachineCodeReport& code = statistics[function.getName()];
    code.stackBytes = function.getFrameInfo().getStackSize();
    MachineDominatorTree dominators(function);
    MachineLoopInfo loops(dominators);
    const TargetInstrInfo* target = function.getSubtarget().getInstrInfo();
    for (const MachineBasicBlock& block : function) {
      const MachineLoop* loop = loops.getLoopFor(&block);
      for (const MachineInstr& instruction : block) {
        if (instruction.isMetaInstruction()) continue;
        ++code.instructions;
        auto isSome = [](std::optional<LocationSize> size) { return size && !size->isZero(); };
        bool spills =
            isSome(instruction.getSpillSize(target)) || isSome(instruction.getFoldedSpillSize(target));
        bool reloads =
            isSome(instruction.getRestoreSize(target)) || isSome(instruction.getFoldedRestoreSize(target));
        code.spills += spills;
        code.reloads += reloads;
        if (!loop || !loop->isInnermost()) continue;
        code.inLoops += spills || reloads;
        if (spills) ++spillsIn[loop];
      }
    }
    findWorstLoop(loops, code);
    return false;
  }

private:
  /// Reloads alone cost little: they are mostly operands in memory.
  void findWorstLoop(const MachineLoopInfo& loops, MachineCodeReport& code) {
    for (const MachineLoop* loop : loops.getLoopsInPreorder()) {
      if (spillsIn.lookup(loop) <= code.worstLoopSpills) continue;
      code.worstLoopSpills = spillsIn.lookup(loop);
      code.worstLoop = {};
      for (const MachineInstr& instruction : *loop->getHeader())
        if (!code.worstLoop.line) code.worstLoop = placeOf(instruction.getDebugLoc());
    }
    spillsIn.clear();
  }

  static inline char identity = 0;
  MachineStatistics& statistics;
  DenseMap<const MachineLoop*, unsigned> spillsIn;
};

} // namespace

Pass* createStatisticsPass(MachineStatistics& statistics) { return new StatisticsPass(statistics); }

void measureFunctions(StringRef object, MachineStatistics& statistics) {
  auto file = cantFail(object::ObjectFile::createELFObjectFile(MemoryBufferRef(object, "kernels")));
  for (const object::ELFSymbolRef& symbol : cast<object::ELFObjectFileBase>(*file).symbols())
    if (auto found = statistics.find(cantFail(symbol.getName())); found != statistics.end())
      found->second.bytes = symbol.getSize();
}

} // namespace weft::compiler
