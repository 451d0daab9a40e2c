#include "compiler/analysis/explain_access.h"

#include "compiler/analysis/item_function.h"
#include "compiler/common/source_names.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr StringLiteral refusalTag = "weft.unmerged";

/// The first operation on the way to `value` whose result has the shape `kind`.
const Instruction* findOrigin(const Value* value, Shape::Kind kind, const ShapeAnalysis& shapes) {
  SmallPtrSet<const Value*, 16> seen;
  const auto* origin = dyn_cast<Instruction>(value);
  while (origin && !origin->mayReadOrWriteMemory()) {
    if (isa<PHINode>(origin) && shapes.control().stepOf(origin->getParent()).joins) break;
    const auto* earlier = find_if(origin->operands(), [&](const Value* operand) {
      return isa<Instruction>(operand) && shapes(operand).kind == kind && seen.insert(operand).second;
    });
    if (earlier == origin->op_end()) break;
    origin = cast<Instruction>(earlier->get());
  }
  return origin;
}

void explainUnknownStride(const Instruction* origin, const ShapeAnalysis& shapes, AccessReport& report) {
  report.cause = Cause::UnknownStride;
  report.reason = "the stride between neighbouring work-items is unknown until run time";
  if (!origin) return;
  for (const Value* factor : origin->operands()) {
    if (!shapes(factor).isUniform()) continue;
    while (const auto* conversion = dyn_cast<CastInst>(factor)) factor = conversion->getOperand(0);
    if (isa<Argument>(factor)) report.reason += " ('" + factor->getName().str() + "')";
  }
}

void explainGather(const Instruction* origin, AccessReport& report) {
  unsigned line = origin ? placeOf(*origin).line : 0;
  if (origin && origin->mayReadOrWriteMemory()) {
    report.cause = Cause::LoadedIndex;
    report.reason = formatv("the index depends on data read at line {0}", line);
  } else if (isa_and_present<PHINode, SelectInst>(origin)) {
    report.cause = Cause::DivergentIndex;
    report.reason = formatv("the index depends on which way each work-item went, at line {0}", line);
  } else {
    report.cause = Cause::NonLinearIndex;
    report.reason = formatv("the index is not linear in the work-item's id, from line {0}", line);
  }
}

void explainPattern(const Value* pointer, int64_t size, const ShapeAnalysis& shapes, AccessReport& report) {
  Shape address = shapes(pointer);
  if (address.isUniform() || (address.isAffine() && address.stride == 0)) {
    report.pattern = "uniform";
    report.reason = "neighbouring work-items use one address";
  } else if (address.isAffine() && std::abs(address.stride) == size) {
    report.pattern = "consecutive";
    report.reason = address.stride > 0 ? "neighbouring work-items use neighbouring addresses"
                                       : "neighbouring work-items use neighbouring addresses, in reverse";
  } else if (address.isAffine()) {
    report.pattern = "strided";
    report.cause = Cause::Stride;
    report.reason = formatv("a stride of {0} bytes between neighbouring work-items, which use {1} each",
                            address.stride, size);
  } else if (address.kind == Shape::Strided) {
    report.pattern = "strided";
    explainUnknownStride(findOrigin(pointer, Shape::Strided, shapes), shapes, report);
  } else {
    report.pattern = "gather";
    explainGather(findOrigin(pointer, Shape::Varying, shapes), report);
  }
}

} // namespace

bool isReportedAccess(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && getLoadStoreAddressSpace(&instruction) != PrivateSpace;
}

std::string bufferOf(const Value* address) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  if (objects.size() != 1 || !isa<Argument, GlobalVariable>(objects.front())) return {};
  return sourceNameOf(*objects.front());
}

AccessReport explainAccess(const Instruction& access, const ShapeAnalysis& shapes) {
  const Value* pointer = getLoadStorePointerOperand(&access);
  Type* type = getLoadStoreType(&access);
  AccessReport report;
  report.place = placeOf(access);
  report.kind = access.getOpcodeName();
  report.buffer = bufferOf(pointer);
  report.isLocal = getLoadStoreAddressSpace(&access) == LocalSpace;
  report.bits = report.itemBits = access.getDataLayout().getTypeStoreSizeInBits(type);
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) report.elements = vector->getNumElements();
  explainPattern(pointer, static_cast<int64_t>(report.itemBits / 8), shapes, report);

  if (access.isVolatile() || access.isAtomic()) {
    report.cause = access.isAtomic() ? Cause::Atomic : Cause::Volatile;
    report.reason =
        nameOf(report.cause).str() + " accesses are neither merged nor made for several work-items at once";
  } else if (const MDNode* refusal = access.getMetadata(refusalTag)) {
    report.cause = static_cast<Cause>(mdconst::extract<ConstantInt>(refusal->getOperand(0))->getZExtValue());
    report.reason = cast<MDString>(refusal->getOperand(1))->getString();
  } else if (report.elements > 1) {
    report.reason += formatv("; {0} elements are one access", report.elements);
  }
  return report;
}

void noteRefusedMerge(Instruction& access, Cause cause, const Twine& reason) {
  LLVMContext& context = access.getContext();
  Constant* code = ConstantInt::get(Type::getInt8Ty(context), static_cast<uint8_t>(cause));
  access.setMetadata(refusalTag, MDNode::get(context, {ConstantAsMetadata::get(code),
                                                       MDString::get(context, reason.str())}));
}

} // namespace weft::compiler
