#include "compiler/backends/gpu/explain_warps.h"

#include "compiler/analysis/explain_access.h"
#include "compiler/pipeline/normalise.h"

#include <llvm/Support/FormatVariadic.h>

#include <cmath>
#include <map>
#include <set>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr int64_t sectorBytes = 32;
constexpr int64_t bankCount = 32;
constexpr int64_t bankBytes = 4;
constexpr double assumedTripCount = 32;

/// The units of `unit` bytes that a warp touches, if its first address is aligned.
std::set<int64_t> unitsTouched(int64_t stride, int64_t size, int64_t lanes, int64_t unit) {
  std::set<int64_t> units;
  for (int64_t lane = 0; lane < lanes; ++lane)
    for (int64_t byte = 0; byte < size; ++byte) units.insert((lane * std::abs(stride) + byte) / unit);
  return units;
}

/// Returns how many times longer the access takes than it might.
double explainBanks(int64_t stride, int64_t size, AccessReport& report) {
  std::map<int64_t, unsigned> words;
  int64_t lanes = std::clamp<int64_t>(bankCount * bankBytes / size, 1, bankCount);
  for (int64_t word : unitsTouched(stride, size, lanes, bankBytes)) ++words[word % bankCount];
  unsigned ways = max_element(words, less_second())->second;
  report.reason += ways > 1 ? formatv("; a {0}-way bank conflict", ways).str() : "; no bank conflict";
  if (report.cause == Cause::Stride) report.cause = ways > 1 ? Cause::BankConflict : Cause::None;
  return ways;
}

double explainSectors(int64_t stride, int64_t size, unsigned warpSize, AccessReport& report) {
  size_t sectors = unitsTouched(stride, size, warpSize, sectorBytes).size();
  size_t fewest = divideCeil(size * warpSize, sectorBytes);
  report.reason += formatv("; {0}: a warp uses {1} of the 32-byte sectors",
                           sectors > fewest ? "not coalesced" : "coalesced", sectors);
  if (std::abs(stride) == size) report.bits *= warpSize;
  return static_cast<double>(sectors) / static_cast<double>(fewest);
}

void explainMemory(const Instruction& access, const ShapeAnalysis& shapes, unsigned warpSize, double runs,
                   Decisions& decisions) {
  AccessReport report = explainAccess(access, shapes);
  Shape address = shapes(getLoadStorePointerOperand(&access));
  auto size = static_cast<int64_t>(std::max<uint64_t>(report.itemBits / 8, 1));
  double waste = std::max(1.0, static_cast<double>(sectorBytes) / static_cast<double>(size));
  // A GPU coalesces volatile accesses like any others.
  if (report.cause == Cause::Volatile || report.cause == Cause::Atomic) {
    report.reason = nameOf(report.cause).str() + " accesses are not merged";
    report.cause = Cause::None;
  }
  if (address.kind <= Shape::Affine)
    waste = report.isLocal ? explainBanks(address.stride, size, report)
                           : explainSectors(address.stride, size, warpSize, report);
  else
    report.reason += report.isLocal ? "; bank conflicts depend on the data"
                                    : formatv("; a warp may use {0} sectors or more", warpSize).str();
  if (report.cause != Cause::None)
    decisions.add(Problem{report.place, report.cause,
                          formatv("{0} '{1}': {2}", report.kind, report.buffer, report.reason),
                          runs * waste});
  decisions.remark(report.kind, report.place, report.pattern);
  decisions.add(std::move(report));
}

} // namespace

void explainWarps(Kernel& kernel, Lowering& lowering) {
  Decisions& decisions = lowering.decisions;
  if (!decisions.isDetailed()) return;
  unsigned warpSize = warpSizeOf(lowering.machine);
  unsigned dimension = kernel.code.vectorDimension;
  NormalCopy copy(*kernel.function, lowering.optimiser);
  ShapeAnalysis shapes(*copy.function, {.dimension = dimension, .isBeforeLayout = true});
  std::string reason =
      formatv("runs in warps of {0} work-items, taken to lie along dimension {1}", warpSize, dimension);
  decisions.remark("region 0", {}, reason);
  decisions.kernel().regions.push_back(
      {.place = {}, .width = warpSize, .dimension = dimension, .reason = reason});
  const ControlPlan& plan = shapes.control();
  for (const ControlPlan::Step& step : plan.steps()) {
    if (step.endOf && plan.diverges(step.endOf))
      decisions.record("loop", step.endOf->getStartLoc(), "a warp runs it until its last work-item leaves");
    if (!step.block) continue;
    double runs = std::pow(assumedTripCount, shapes.loops().getLoopDepth(step.block));
    for (const Instruction& access : *step.block)
      if (isReportedAccess(access)) explainMemory(access, shapes, warpSize, runs, decisions);
    if (plan.diverges(step.block) && !isGuard(branchCondition(*step.block), shapes))
      decisions.record("branch", step.block->getTerminator()->getDebugLoc(), "diverges within a warp");
  }
  if (kernel.code.gpu.ignoresGroups)
    decisions.record("blocks", {},
                     "chosen by the runtime whatever the local size, since the kernel cannot tell");
}

} // namespace weft::compiler
