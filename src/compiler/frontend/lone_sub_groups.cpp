#include "compiler/frontend/lone_sub_groups.h"

#include "builtins/library_file.h"
#include "compiler/common/module_flags.h"

#include <llvm/ADT/SetVector.h>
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

} // namespace

bool markLoneSubGroups(Module& module) {
  SetVector<Function*> functions = callersOf(module, isCollective);
  if (functions.empty()) return false;
  auto knowPlace =
      callersOfAny(module, {"get_sub_group_id", "get_num_sub_groups", "get_enqueued_num_sub_groups",
                            "get_global_id", "get_global_linear_id"});
  auto knowSize = callersOfAny(module, {"get_sub_group_size", "get_max_sub_group_size"});
  auto knowItem = callersOfAny(module, {"get_local_id", "get_local_linear_id"});
  functions.remove_if([&](Function* function) {
    return function->getCallingConv() != CallingConv::SPIR_KERNEL || knowPlace.contains(function) ||
           (knowSize.contains(function) && knowItem.contains(function));
  });
  for (Function* kernel : functions) kernel->addFnAttr(loneSubGroupAttribute);
  return !functions.empty();
}

} // namespace weft::compiler
