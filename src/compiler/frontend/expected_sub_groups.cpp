#include "compiler/frontend/expected_sub_groups.h"

#include "builtins/library_file.h"
#include "compiler/common/module_flags.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// The functions that reach a built-in one whose name `matches`.
SetVector<Function*> callersOf(Module& module, function_ref<bool(StringRef)> matches) {
  SetVector<Function*> found;
  for (Function& function : module)
    if (function.isDeclaration() && matches(builtins::splitMangledName(function.getName()).first))
      found.insert(&function);
  for (size_t next = 0; next < found.size(); ++next)
    for (User* user : found[next]->users())
      if (auto* call = dyn_cast<CallInst>(user)) found.insert(call->getFunction());
  return found;
}

bool isCollective(StringRef name) {
  return name.starts_with("sub_group_reduce_") || name.starts_with("sub_group_scan_");
}

SetVector<Function*> callersOfAny(Module& module, ArrayRef<StringRef> names) {
  return callersOf(module, [&](StringRef name) { return is_contained(names, name); });
}

/// Zero if it is open.
uint64_t requiredSize(const Function& kernel, unsigned dimension) {
  const MDNode* sizes = kernel.getMetadata("reqd_work_group_size");
  return sizes ? mdconst::extract<ConstantInt>(sizes->getOperand(dimension))->getZExtValue() : 0;
}

} // namespace

bool markExpectedSubGroups(Module& module) {
  constexpr uint64_t warp = 32;
  auto reduce = callersOf(module, isCollective);
  auto useIntels = callersOf(module, [](StringRef name) { return name.starts_with("intel_sub_group_"); });
  if (reduce.empty() && useIntels.empty()) return false;
  auto knowPlace =
      callersOfAny(module, {"get_sub_group_id", "get_num_sub_groups", "get_enqueued_num_sub_groups",
                            "get_global_id", "get_global_linear_id"});
  auto knowSize = callersOfAny(module, {"get_sub_group_size", "get_max_sub_group_size"});
  auto knowItem = callersOfAny(module, {"get_local_id", "get_local_linear_id"});
  auto expectedBy = [&](Function& kernel) -> uint64_t {
    uint64_t row = requiredSize(kernel, 0);
    if (useIntels.contains(&kernel) && (row == 8 || row == 16)) return row;
    if (!reduce.contains(&kernel) || knowPlace.contains(&kernel) ||
        (knowSize.contains(&kernel) && knowItem.contains(&kernel)))
      return 0;
    return row == 0 ? warp
                    : bit_ceil(std::min(row * requiredSize(kernel, 1) * requiredSize(kernel, 2), warp));
  };
  bool hasMarked = false;
  for (Function& function : module) {
    uint64_t size = function.getCallingConv() == CallingConv::SPIR_KERNEL ? expectedBy(function) : 0;
    if (size != 0) function.addFnAttr(expectedSubGroupAttribute, std::to_string(size));
    hasMarked |= size != 0;
  }
  return hasMarked;
}

} // namespace weft::compiler
