#include "compiler/passes/prepare/fix_image_formats.h"

#include "compiler/analysis/routines.h"
#include "image/texel_format.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The format of each parameter that is known to be an image object's descriptor, or 0.
using Formats = DenseMap<const Value*, uint64_t>;

/// The address of the sRGB table, which follows these, is the process's own.
constexpr uint64_t firstByte = offsetof(abi::ImageDescriptor, format);
constexpr uint64_t fixedBytes = offsetof(abi::TexelFormat, srgbTable);

uint64_t formatOf(const Value* descriptor, const Formats& formats) {
  while (isa<PtrToIntInst, IntToPtrInst, AddrSpaceCastInst>(descriptor))
    descriptor = cast<Instruction>(descriptor)->getOperand(0);
  return formats.lookup(descriptor);
}

/// Null unless `load` reads a part of a known format.
Constant* valueOf(LoadInst& load, const Formats& formats) {
  const DataLayout& layout = load.getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(load.getPointerOperandType()), 0);
  uint64_t code =
      formatOf(load.getPointerOperand()->stripAndAccumulateConstantOffsets(layout, offset, true), formats);
  offset -= firstByte;
  if (!code || offset.uge(fixedBytes) ||
      offset.getZExtValue() + layout.getTypeStoreSize(load.getType()) > fixedBytes)
    return nullptr;
  abi::TexelFormat format = image::describeFormat(image::formatWithCode(code));
  Constant* bytes =
      ConstantDataArray::get(load.getContext(), ArrayRef(reinterpret_cast<uint8_t*>(&format), fixedBytes));
  return ConstantFoldLoadFromConst(bytes, load.getType(), offset, layout);
}

void foldReads(Function& function, Formats& formats, Optimiser& optimiser) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (Constant* value = load ? valueOf(*load, formats) : nullptr) {
      load->replaceAllUsesWith(value);
      load->eraseFromParent();
    } else if (Function* routine = calledRoutine(instruction)) {
      for (auto [argument, parameter] : zip(cast<CallInst>(instruction).args(), routine->args())) {
        uint64_t code = formatOf(argument, formats);
        if (uint64_t& known = formats.try_emplace(&parameter, code).first->second; known != code) known = 0;
      }
    }
  }
  optimiser.forget(function);
}

} // namespace

Error fixImageFormats(Lowering& lowering) {
  Formats formats;
  for (const Kernel& kernel : lowering.kernels)
    for (auto [index, code] : lowering.options.variant.imageFormats) {
      if (index >= kernel.info.arguments.size() ||
          kernel.info.arguments[index].kind != image::ArgumentKind::Image ||
          image::nameOfFormat(code).empty())
        return createStringError("argument " + Twine(index) + " of kernel '" + kernel.info.name +
                                 "' is not an image that can have the variant's format");
      formats[kernel.argument(index)] = code;
    }
  if (formats.empty()) return Error::success();
  auto kernels = to_vector(map_range(lowering.kernels, [](const Kernel& kernel) { return kernel.function; }));
  SmallVector<Function*> routines = routinesOf(to_vector_of<const Function*>(kernels));
  for (Function* function : concat<Function* const>(kernels, reverse(routines)))
    foldReads(*function, formats, lowering.optimiser);
  return Error::success();
}

} // namespace weft::compiler
