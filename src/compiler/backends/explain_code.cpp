#include "compiler/backends/explain_code.h"

#include "abi/cpu.h"
#include "compiler/analysis/routines.h"
#include "compiler/backends/codegen.h"
#include "compiler/backends/gpu/register_use.h"
#include "compiler/report/assembly.h"
#include "image/variant.h"
#include "image/variant_policy.h"

#include <llvm/MC/MCAsmInfo.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Fewer spills in a loop hide behind its arithmetic.
constexpr unsigned leastCostlySpills = 8;

std::vector<VariantReport> variantsOf(const image::KernelCode& code, const Target& target) {
  std::vector<VariantReport> variants{
      {"general", "runs until another is ready, and whenever none fits"},
      {"wide", "runs if a global id may pass 2^31 - 1; the launch waits for it"}};
  if (target.kind != TargetKind::Cpu) return variants;
  using enum image::VariantTiming;
  image::VariantPolicy policy = image::policyFor(code);
  std::string hot = formatv("once the kernel has run for {0} ms of CPU time", image::hotMilliseconds);
  if (code.tuning.gainsFromLocalSize)
    variants.push_back(
        {"local=XxYxZ",
         formatv("for one local size: built at once for a large launch of groups under {0} wide{1}",
                 abi::narrowGroup, policy.localSize == WhenHot ? ", and otherwise " + hot : "")});
  if (policy.distinctBuffers != Never)
    variants.push_back(
        {"distinct", formatv("runs if no two buffers overlap, {0}",
                             policy.distinctBuffers == WhenHot ? hot : "from the first launch")});
  if (policy.streamsOutput == WhenHot)
    variants.push_back(
        {"stream",
         formatv("writes past the cache if the results outgrow it and no two buffers overlap, {0}", hot)});
  if (image::isTunable(code))
    variants.push_back({"tuned", formatv("for the sizes and integer arguments that stay the same, with the "
                                         "schedule that wins a race, {0}",
                                         hot)});
  return variants;
}

/// The stack is an upper bound, since it supposes that all the routines are on it at once.
void add(MachineCodeReport& sum, const MachineCodeReport& routine) {
  if (sum.bytes) *sum.bytes += routine.bytes.value_or(0);
  sum.instructions += routine.instructions;
  sum.stackBytes += routine.stackBytes;
  sum.spills += routine.spills;
  sum.reloads += routine.reloads;
  sum.inLoops += routine.inLoops;
  if (routine.worstLoopSpills <= sum.worstLoopSpills) return;
  sum.worstLoopSpills = routine.worstLoopSpills;
  sum.worstLoop = routine.worstLoop;
}

/// The assembly spells a file's path in a way of its own, so lines are matched by the last part of that.
void spreadCycles(KernelReport& report) {
  auto keyOf = [](const Place& place) { return std::pair(sys::path::filename(place.file), place.line); };
  DenseMap<std::pair<StringRef, unsigned>, double> cycles;
  DenseMap<std::pair<StringRef, unsigned>, unsigned> rows;
  for (const auto& [place, own] : report.lineCycles) cycles[keyOf(place)] += own;
  for (const AssemblyLine& line : report.assembly) ++rows[keyOf(line.place)];
  for (AssemblyLine& line : report.assembly)
    if (line.place.line) line.cycles = cycles.lookup(keyOf(line.place)) / rows[keyOf(line.place)];
}

} // namespace

Error explainCode(const Module& module, const Target& target, const image::NativeCode& code,
                  MutableArrayRef<KernelReport> reports) {
  MachineStatistics statistics;
  Expected<std::string> text =
      generateCode(*CloneModule(module), *target.machine, CodeGenFileType::AssemblyFile, &statistics);
  if (!text) return text.takeError();
  if (target.kind != TargetKind::Nvptx) {
    Expected<std::string> object =
        generateCode(*CloneModule(module), *target.machine, CodeGenFileType::ObjectFile);
    if (!object) return object.takeError();
    measureFunctions(*object, statistics);
  }
  if (target.kind == TargetKind::Amdgcn) readRegisterUse(*text, statistics);
  Assembly assembly(*text);
  for (auto [report, kernel] : zip(reports, code.kernels)) {
    report.target = target.name();
    report.variant = image::describe(code.variant);
    report.variants = variantsOf(kernel, target);
    report.privateBytes = kernel.privateBytes;
    report.localBytes = kernel.localBytes;
    report.code = statistics.lookup(report.symbol);
    report.assembly = assembly.function(report.symbol);
    if (const Function* entry = module.getFunction(report.symbol))
      for (const Function* routine : routinesOf(entry)) {
        add(report.code, statistics.lookup(routine->getName()));
        append_range(report.assembly, assembly.function(routine->getName()));
      }
    spreadCycles(report);
    if (unsigned spills = report.code.worstLoopSpills; spills >= leastCostlySpills)
      report.problems.push_back({report.code.worstLoop.line ? report.code.worstLoop : report.place,
                                 Cause::Spills,
                                 formatv("an innermost loop spills registers in {0} places", spills),
                                 static_cast<double>(spills) / kernel.vectorWidth});
    sort(report.problems);
    sort(report.accesses, [](const AccessReport& left, const AccessReport& right) {
      return std::tie(left.place, left.region, left.kind, left.bits, left.reason) <
             std::tie(right.place, right.region, right.kind, right.bits, right.reason);
    });
  }
  return Error::success();
}

Expected<std::string> writeAssembly(const Module& module, const Target& target, Sources& sources,
                                    bool keepsDebugInfo) {
  Expected<std::string> text =
      generateCode(*CloneModule(module), *target.machine, CodeGenFileType::AssemblyFile);
  if (!text) return text;
  return Assembly(*text).annotated(sources, target.machine->getMCAsmInfo()->getCommentString(),
                                   keepsDebugInfo, target.kind == TargetKind::Nvptx);
}

} // namespace weft::compiler
