#include "compiler/report/causes.h"

#include <llvm/Support/ErrorHandling.h>

namespace weft::compiler {
namespace {

struct Advice {
  llvm::StringRef name;
  llvm::StringRef remedy;
};

Advice adviceFor(Cause cause) {
  switch (cause) {
  case Cause::None: return {};
  case Cause::Volatile:
    return {"volatile",
            "Drop 'volatile' unless another work-item or the host changes this memory meanwhile."};
  case Cause::SharedVolatile:
    return {"volatile",
            "Keep 'volatile' where work-items rely on each other's writes. Work in a private variable, and "
            "touch this memory less often."};
  case Cause::Atomic:
    return {"atomic", "Accumulate in a private variable or in local memory, and update the shared one once."};
  case Cause::Aliasing:
    return {"possible aliasing",
            "Declare the pointers 'restrict' if their buffers never overlap, or read into private variables "
            "before the first store."};
  case Cause::Stride:
    return {"large stride",
            "Lay the data out so that neighbouring work-items use neighbouring elements: an array "
            "for each field, or the matrix transposed."};
  case Cause::UnknownStride:
    return {"unknown stride",
            "If the stride is 1 or small, make it a constant with -D. Otherwise transpose the "
            "data, so that the work-item's id is the last index."};
  case Cause::LoadedIndex:
    return {"data-dependent index",
            "Reorder the data once so that it can be read in order, or keep fields that "
            "are read together side by side so that they merge."};
  case Cause::DivergentIndex:
    return {"divergent index", "Compute the index from the id and from values that all work-items share, and "
                               "guard the access instead of the index."};
  case Cause::NonLinearIndex:
    return {"non-linear index",
            "Use an NDRange with more dimensions instead of taking one id apart, or permute "
            "the data once."};
  case Cause::OddType: return {"type without a vector form", "Access the fields one by one."};
  case Cause::FarApart:
    return {"accesses far apart", "Put the accesses next to each other, with no barrier between them."};
  case Cause::DivergentBranch:
    return {"divergent branch",
            "Order the data so that neighbouring work-items take the same side, or give each "
            "side a kernel of its own."};
  case Cause::DivergentLoop:
    return {"divergent loop",
            "Sort the work by length, or pad it so that neighbouring work-items run the same "
            "number of iterations."};
  case Cause::WideDivision:
    return {"64-bit division", "Divide 'int' or 'uint' values: size_t and long have no vector division."};
  case Cause::DoublePromotion:
    return {"promotion to double",
            "Give constants the suffix 'f', or build with -cl-single-precision-constant."};
  case Cause::SerialCall:
    return {"call of the runtime", "Move the call out of loops, or into a branch that few take."};
  case Cause::PrivateBlock:
    return {"private array with unknown accesses", "Index the array directly, through one element type, "
                                                   "rather than keeping or casting pointers into it."};
  case Cause::ScalarByCost:
    return {"scalar by cost",
            "Remove the gathers and divergence listed for this kernel, or try --vectorize=N "
            "and measure."};
  case Cause::SpinWait:
    return {"wait for another work-item",
            "Use a barrier, or one atomic operation, instead of a loop that waits."};
  case Cause::TurnedOff: return {"turned off", "Build without --vectorize=off and -cl-opt-disable."};
  case Cause::Spills:
    return {"register spills",
            "Keep fewer values alive in the loop, or try a smaller --vectorize=N and measure."};
  case Cause::BankConflict: return {"bank conflict", "Pad each row of the local array by one element."};
  case Cause::Gaps:
    return {"gaps between accesses",
            "Unroll the loop over the last index, or lay the data out so that what is "
            "used together lies side by side."};
  case Cause::UnknownDistance:
    return {"unknown distance",
            "Write each index as one shared value plus a constant: make strides constants "
            "with -D, and apply % and conditions to the shared value."};
  case Cause::RequestedUnit:
    return {"different units requested", "Use the same load or store built-in for neighbouring accesses."};
  case Cause::UnknownTripCount:
    return {"unknown trip count", "Give the loop a constant bound, or the pragma a factor."};
  case Cause::HugeUnrolling: return {"unrolling too large", "Give the pragma a smaller factor."};
  case Cause::MemoryDependence:
    return {"memory dependence",
            "Declare the pointers 'restrict', keep the value in a private variable, or add "
            "'#pragma ivdep' if no iteration reads what another wrote."};
  }
  llvm_unreachable("every cause has advice");
}

} // namespace

llvm::StringRef nameOf(Cause cause) { return adviceFor(cause).name; }
llvm::StringRef remedyFor(Cause cause) { return adviceFor(cause).remedy; }

} // namespace weft::compiler
