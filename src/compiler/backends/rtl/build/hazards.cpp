#include "compiler/backends/rtl/build/hazards.h"

#include "compiler/backends/fpga/footprints.h"
#include "compiler/backends/fpga/unroll.h"
#include "compiler/backends/rtl/lower/shift_registers.h"
#include "compiler/common/address_space.h"

using namespace llvm;

namespace weft::compiler::rtl {
namespace {

using fpga::Access;

/// No pipeline is as deep.
constexpr int64_t farApart = 1 << 12;

bool belongsToOneItem(const Access& access) {
  const auto* array = dyn_cast<AllocaInst>(access.object);
  return array && array->hasMetadata(contextTag);
}

bool areIndependentIn(const Loop& loop, const Access& first, const Access& later) {
  bool isBuffer = is_contained({GlobalSpace, ConstantSpace}, first.space);
  bool isPlain = !first.isAtomic || !later.isAtomic;
  if (std::optional<int> areIndependent = getOptionalIntLoopAttribute(&loop, itemLoopTag))
    return (belongsToOneItem(first) && belongsToOneItem(later)) ||
           (*areIndependent && isPlain && (isBuffer || first.space == LocalSpace));
  return getIntLoopAttribute(&loop, groupLoopTag) && isPlain && isBuffer;
}

unsigned distanceIn(const Loop& loop, const Access& first, const Access& later, KernelContext& context) {
  if (areIndependentIn(loop, first, later)) return 0;
  int64_t distance = 1;
  if (const MDNode* delay = first.instruction->getMetadata(delayTag);
      delay && first.isStore && !later.isStore)
    distance = mdconst::extract<ConstantInt>(delay->getOperand(0))->getSExtValue();
  auto written = fpga::footprintOf(first, loop, context.loops, context.evolution);
  auto read = fpga::footprintOf(later, loop, context.loops, context.evolution);
  if (written && read && written->movesWith(*read)) distance = fpga::distanceBetween(*written, *read);
  if (unsigned trips = context.evolution.getSmallConstantMaxTripCount(&loop);
      !distance || (trips && distance >= trips))
    return 0;
  std::vector<std::string> pragmas = fpga::pragmasOf(loop);
  distance = std::max<int64_t>({distance, fpga::promisedDistance(pragmas, first.buffer()),
                                fpga::promisedDistance(pragmas, later.buffer())});
  return distance == fpga::neverDependent ? 0 : std::min(distance, farApart);
}

} // namespace

bool meetInOneIteration(const Access& first, const Access& second, const KernelContext& context) {
  // An address that changes in a loop around only one of them says nothing about the other.
  auto variesAlone = [](const Access& own, const Access& other) {
    const Loop* outermost = nullptr;
    for (const Loop* loop = own.loop; loop && !loop->contains(other.instruction);
         loop = loop->getParentLoop())
      outermost = loop;
    return outermost && own.address.has([&](const Value* factor) {
      return fpga::Addresses::variesIn(factor, *outermost);
    });
  };
  if (variesAlone(first, second) || variesAlone(second, first))
    return context.accesses.mayShareBuffer(first, second);
  return context.accesses.mayOverlap(first, second);
}

unsigned carriedDistance(const Access& first, const Access& later, const Region& region,
                         KernelContext& context) {
  if (!region.loop || !context.accesses.mayShareBuffer(first, later)) return 0;
  unsigned least = 0;
  for (const Loop* loop = first.loop; loop != region.loop->getParentLoop() && least != 1;
       loop = loop->getParentLoop())
    if (unsigned distance = loop->contains(later.instruction) ? distanceIn(*loop, first, later, context) : 0)
      least = least ? std::min(least, distance) : distance;
  return least;
}

} // namespace weft::compiler::rtl
