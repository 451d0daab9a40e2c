#include "compiler/pipeline/kernel_metadata.h"

#include "image/schema.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// Its operands are the `NativeCode` so far, and then each kernel.
constexpr StringLiteral listName = "weft.kernels";

// Each calls `field(name, member)` for the members of a record.
#define WEFT_FIELD(member) field(#member, record.member)

void forEachField(Slot& record, auto field) {
  WEFT_FIELD(type);
  WEFT_FIELD(offset);
  WEFT_FIELD(isShared);
}

void forEachField(Region& record, auto field) {
  WEFT_FIELD(function);
  WEFT_FIELD(start);
  WEFT_FIELD(successors);
  WEFT_FIELD(written);
  WEFT_FIELD(schedule.width);
  WEFT_FIELD(schedule.maskedWidth);
  WEFT_FIELD(schedule.runsOnce);
  WEFT_FIELD(schedule.rows);
  WEFT_FIELD(schedule.jammedWidth);
  WEFT_FIELD(schedule.runsLoneItems);
  WEFT_FIELD(jammed);
  WEFT_FIELD(main);
  WEFT_FIELD(masked);
}

void forEachField(Kernel& record, auto field) {
  WEFT_FIELD(stage);
  WEFT_FIELD(function);
  WEFT_FIELD(subprogram);
  WEFT_FIELD(localOffsets);
  WEFT_FIELD(localSize);
  WEFT_FIELD(globalSize);
  WEFT_FIELD(hasUniformGroups);
  WEFT_FIELD(idLimit);
  WEFT_FIELD(hintedVectorBits);
  WEFT_FIELD(restricted);
  WEFT_FIELD(needsOrder);
  WEFT_FIELD(order);
  WEFT_FIELD(forcedWidth);
  WEFT_FIELD(subGroupWidth);
  WEFT_FIELD(mayUseDistinctBuffers);
  WEFT_FIELD(hasShortVectors);
  WEFT_FIELD(mayRegroup);
  WEFT_FIELD(schedule.dimension);
  WEFT_FIELD(schedule.fusesGroups);
  WEFT_FIELD(schedule.prefersStrips);
  WEFT_FIELD(schedule.isTiled);
  WEFT_FIELD(schedule.widestRow);
  WEFT_FIELD(schedule.splitsVectors);
  WEFT_FIELD(schedule.tilesRows);
  WEFT_FIELD(schedule.fillsRowVectors);
  WEFT_FIELD(schedule.width);
  WEFT_FIELD(schedule.prefetches);
  WEFT_FIELD(schedule.interchanges);
  WEFT_FIELD(context.items);
  WEFT_FIELD(context.bytes);
  WEFT_FIELD(regions);
  WEFT_FIELD(stateBytes);
  WEFT_FIELD(info);
  WEFT_FIELD(code);
}

#undef WEFT_FIELD

template <class T>
concept Stored = is_one_of<T, image::KernelInfo, image::KernelCode, image::NativeCode>::value;

template <class T>
Metadata* write(T& value, LLVMContext& context) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), static_cast<uint64_t>(value)));
  } else if constexpr (std::same_as<T, Function*>) {
    return value ? ConstantAsMetadata::get(value) : nullptr;
  } else if constexpr (std::same_as<T, Type*>) {
    return ConstantAsMetadata::get(PoisonValue::get(value));
  } else if constexpr (std::is_pointer_v<T>) {
    return value;
  } else if constexpr (Stored<T>) {
    return MDString::get(context, toHex(image::wire::encode(value)));
  } else {
    SmallVector<Metadata*> parts;
    if constexpr (image::wire::List<T>)
      for (auto& element : value) parts.push_back(write(element, context));
    else
      forEachField(value, [&](StringRef name, auto& member) {
        parts.append({MDString::get(context, name), write(member, context)});
      });
    return MDNode::get(context, parts);
  }
}

/// False if `node` is not what `write` makes.
template <class T>
bool read(Metadata* node, T& value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    auto* number = mdconst::dyn_extract_or_null<ConstantInt>(node);
    if (number) value = static_cast<T>(number->getLimitedValue());
    return number != nullptr;
  } else if constexpr (std::same_as<T, Function*>) {
    value = mdconst::dyn_extract_or_null<Function>(node);
    return value || !node;
  } else if constexpr (std::same_as<T, Type*>) {
    auto* example = mdconst::dyn_extract_or_null<Constant>(node);
    if (example) value = example->getType();
    return example != nullptr;
  } else if constexpr (std::is_pointer_v<T>) {
    value = dyn_cast_if_present<std::remove_pointer_t<T>>(node);
    return value || !node;
  } else if constexpr (Stored<T>) {
    std::string bytes;
    auto* text = dyn_cast_if_present<MDString>(node);
    return text && tryGetFromHex(text->getString(), bytes) && image::wire::decode(bytes, value);
  } else {
    auto* tuple = dyn_cast_if_present<MDTuple>(node);
    if (!tuple) return false;
    unsigned next = 0;
    bool isRight = true;
    auto readNext = [&](auto& part) {
      isRight &= next < tuple->getNumOperands() && read(tuple->getOperand(next).get(), part);
      ++next;
    };
    if constexpr (requires { value.clear(); }) value.resize(tuple->getNumOperands());
    if constexpr (image::wire::List<T>)
      for (auto& element : value) readNext(element);
    else
      forEachField(value, [&](StringRef, auto& member) {
        ++next;
        readNext(member);
      });
    return isRight;
  }
}

bool hasItsFunctions(const Kernel& kernel) {
  auto isItem = [&](const Function* function) {
    return function && !function->isDeclaration() &&
           function->arg_size() ==
               indexOf(Param::FirstArgument) + kernel.info.arguments.size() + kernel.localOffsets.size();
  };
  if (kernel.stage < Stage::Item || kernel.stage == Stage::Entry) return kernel.function != nullptr;
  if (kernel.stage < Stage::Regions) return isItem(kernel.function);
  return !kernel.regions.empty() &&
         all_of(kernel.regions, [&](const Region& region) { return isItem(region.function); });
}

} // namespace

std::string printWithKernels(Lowering& lowering) {
  LLVMContext& context = lowering.module.getContext();
  NamedMDNode* list = lowering.module.getOrInsertNamedMetadata(listName);
  list->addOperand(MDNode::get(context, write(lowering.native, context)));
  for (Kernel& kernel : lowering.kernels) list->addOperand(cast<MDNode>(write(kernel, context)));
  std::string text;
  raw_string_ostream(text) << lowering.module;
  list->eraseFromParent();
  return text;
}

bool holdsKernels(const Module& module) { return module.getNamedMetadata(listName) != nullptr; }

Error takeKernels(Lowering& lowering) {
  NamedMDNode* list = lowering.module.getNamedMetadata(listName);
  bool isRight = list->getNumOperands() != 0 && list->getOperand(0)->getNumOperands() == 1 &&
                 read(list->getOperand(0)->getOperand(0).get(), lowering.native);
  for (unsigned index = 1; isRight && index < list->getNumOperands(); ++index) {
    Kernel& kernel = lowering.kernels.emplace_back();
    isRight = read(list->getOperand(index), kernel) && hasItsFunctions(kernel) &&
              kernel.stage == lowering.kernels.front().stage;
    lowering.decisions.enterKernel(kernel.info.name, kernel.subprogram);
  }
  list->eraseFromParent();
  if (isRight) return Error::success();
  return createStringError("the metadata '" + listName + "' is not as this compiler writes it");
}

} // namespace weft::compiler
