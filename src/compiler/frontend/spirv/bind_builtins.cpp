#include "compiler/frontend/spirv/bind_builtins.h"

#include "builtins/library_file.h"
#include "compiler/common/address_space.h"
#include "compiler/frontend/builtin_library.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace weft::compiler {
namespace {

constexpr unsigned impossible = 1000;

unsigned conversionCost(const Type* from, const Type* to) {
  if (from == to) return 0;
  if (from->isPointerTy() && to->isPointerTy()) return to->getPointerAddressSpace() == GenericSpace ? 1 : 8;
  return from->isIntegerTy() && to->isIntegerTy() ? 16 : impossible;
}

unsigned callCost(const FunctionType& given, const FunctionType& wanted) {
  if (given.getNumParams() != wanted.getNumParams()) return impossible;
  unsigned cost =
      given.getReturnType()->isVoidTy() ? 0 : conversionCost(wanted.getReturnType(), given.getReturnType());
  for (auto [from, to] : zip(given.params(), wanted.params())) cost += conversionCost(from, to);
  return cost;
}

/// Of the overloads that need the fewest conversions, that with the nearest name.
const Function* chooseOverload(const Function& declaration, StringRef name, const Module& overloads) {
  if (const Function* same = overloads.getFunction(declaration.getName()))
    return callCost(*declaration.getFunctionType(), *same->getFunctionType()) < impossible ? same : nullptr;
  const Function* best = nullptr;
  std::pair<unsigned, unsigned> least{impossible, 0};
  for (const Function& overload : overloads) {
    if (builtins::splitMangledName(overload.getName()).first != name) continue;
    std::pair cost{callCost(*declaration.getFunctionType(), *overload.getFunctionType()),
                   overload.getName().edit_distance(declaration.getName())};
    if (cost >= least) continue;
    least = cost;
    best = &overload;
  }
  return best;
}

Value* convert(Value* value, Type* type, IRBuilder<>& builder) {
  if (type->isPointerTy()) return builder.CreateAddrSpaceCast(value, type);
  if (type->isIntegerTy(1)) return builder.CreateIsNotNull(value);
  return type->isIntegerTy() ? builder.CreateZExtOrTrunc(value, type) : value;
}

void redirect(Function& declaration, const Function& overload) {
  declaration.setName("");
  FunctionCallee callee =
      declaration.getParent()->getOrInsertFunction(overload.getName(), overload.getFunctionType());
  cast<Function>(callee.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  for (User* user : make_early_inc_range(declaration.users())) {
    auto* old = dyn_cast<CallInst>(user);
    if (!old) continue;
    IRBuilder<> builder(old);
    SmallVector<Value*> arguments;
    for (auto [argument, type] : zip(old->args(), overload.getFunctionType()->params()))
      arguments.push_back(convert(argument, type, builder));
    CallInst* call = builder.CreateCall(callee, arguments);
    call->setCallingConv(CallingConv::SPIR_FUNC);
    if (!old->use_empty()) old->replaceAllUsesWith(convert(call, old->getType(), builder));
    old->eraseFromParent();
  }
}

} // namespace

Error bindBuiltins(Module& module) {
  for (Function* declaration : to_vector(make_pointer_range(module))) {
    if (!declaration->isDeclaration() || !declaration->getName().starts_with("_")) continue;
    // A translator numbers the second function of one name.
    std::string name = builtins::splitMangledName(declaration->getName()).first.split('.').first.str();
    // Before SPIR-V 1.4, only the image says whether its integers have signs.
    if (name == "write_imagei") {
      StringRef parameters = builtins::splitMangledName(declaration->getName()).second;
      name = "__write_image_integers";
      declaration->setName("_Z" + Twine(name.size()) + name + parameters.str());
    }
    Expected<std::unique_ptr<Module>> overloads = loadOverloads(name, module.getContext());
    if (!overloads) return overloads.takeError();
    const Function* overload = *overloads ? chooseOverload(*declaration, name, **overloads) : nullptr;
    if (overload && (overload->getName() != declaration->getName() ||
                     overload->getFunctionType() != declaration->getFunctionType()))
      redirect(*declaration, *overload);
  }
  for (Function& function : make_early_inc_range(module))
    if (function.isDeclaration() && function.use_empty()) function.eraseFromParent();
  return Error::success();
}

} // namespace weft::compiler
