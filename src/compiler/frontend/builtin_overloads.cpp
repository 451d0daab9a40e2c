#include "compiler/frontend/builtin_overloads.h"

#include "compiler/frontend/diagnose.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclContextInternals.h>
#include <clang/Basic/Builtins.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Lookup.h>

using namespace clang;

namespace weft::compiler {
namespace {

bool haveSameParameters(const NamedDecl& own, const FunctionDecl& builtin) {
  auto parameters = [](const FunctionDecl& function) {
    const auto* type = function.getType().getCanonicalType()->getAs<FunctionProtoType>();
    return type ? type->getParamTypes() : ArrayRef<QualType>();
  };
  const auto* function = dyn_cast<FunctionDecl>(own.getUnderlyingDecl());
  return function && parameters(*function) == parameters(builtin);
}

} // namespace

void BuiltinOverloads::see(const Token& token, bool hidesBuiltins) {
  // The parser reads its first token before there is a scope.
  if (!instance.hasSema() || !instance.getSema().TUScope) return;
  follow(token);
  if (!token.is(tok::identifier)) return;
  IdentifierInfo& name = *token.getIdentifierInfo();
  bool isDeclarator = isInDeclarator();
  if (isDeclarator && hidesBuiltins) {
    isLookupOff = true;
    instance.getLangOpts().DeclareOpenCLBuiltins = false;
  }
  if (!isDeclarator && hidesBuiltins) warnOfOwnChoice(token);
  SmallVector<NamedDecl*> own;
  if (!isDeclarator && !hidesBuiltins) own = ownFunctions(name);
  if (own.empty() && !names.contains(&name)) return;
  Name& state = names[&name];
  if (state.own != own) {
    withdraw(state);
    state.own = std::move(own);
    if (!state.own.empty()) join(name, state);
  }
  if (!state.joined.empty()) joinedUses.insert(token.getLocation());
}

void BuiltinOverloads::warnOfOwnChoice(const Token& name) const {
  // The call is valid by C's rules, so `-Werror` leaves this a warning.
  DiagnosticsEngine& diagnostics = instance.getDiagnostics();
  if (diagnostics.getIgnoreAllWarnings()) return;
  diagnose(diagnostics, name.getLocation(),
           "no overload of '" + name.getIdentifierInfo()->getName() +
               "' suits this call best, so the built-in ones are left out; cast the arguments to choose one",
           DiagnosticsEngine::Warning);
}

SmallVector<FunctionDecl*> BuiltinOverloads::builtinsNamed(IdentifierInfo& name) const {
  Sema& sema = instance.getSema();
  // To look up one of the compiler's own functions would declare it.
  if (unsigned id = name.getBuiltinID(); id && !sema.Context.BuiltinInfo.isPredefinedLibFunction(id))
    return {};
  LookupResult found(sema, &name, SourceLocation(), Sema::LookupOrdinaryName);
  found.suppressDiagnostics();
  sema.LookupBuiltin(found);
  SmallVector<FunctionDecl*> builtins;
  for (NamedDecl* declaration : found)
    if (auto* function = dyn_cast<FunctionDecl>(declaration)) builtins.push_back(function);
  return builtins;
}

void BuiltinOverloads::follow(const Token& token) {
  // The parser deals with a declarator while it holds the token that ends it.
  if (std::exchange(hasDeclaratorEnded, false)) {
    isLookupOff = false;
    instance.getLangOpts().DeclareOpenCLBuiltins = true;
  }
  depth += token.isOneOf(tok::l_paren, tok::l_square) - token.isOneOf(tok::r_paren, tok::r_square);
  hasDeclaratorEnded =
      isLookupOff && depth == 0 && token.isOneOf(tok::semi, tok::comma, tok::equal, tok::l_brace);
  const DeclContext* context = instance.getSema().CurContext;
  if (token.is(tok::semi) || context != initialising) initialising = nullptr;
  if (depth == 0 && token.isOneOf(tok::equal, tok::l_brace)) initialising = context;
}

bool BuiltinOverloads::isInDeclarator() const {
  return depth == 0 && !initialising && instance.getSema().CurContext->getRedeclContext()->isFileContext();
}

SmallVector<NamedDecl*> BuiltinOverloads::ownFunctions(IdentifierInfo& name) const {
  Sema& sema = instance.getSema();
  SmallVector<NamedDecl*> own;
  auto note = [&](NamedDecl* declaration) {
    bool isBuiltin = isa<FunctionDecl>(declaration) && declaration->isImplicit();
    if (!isBuiltin && declaration->getUnderlyingDecl()->getAsFunction()) own.push_back(declaration);
  };
  if (!sema.getLangOpts().CPlusPlus) {
    for (NamedDecl* declaration : sema.IdResolver.decls(&name)) note(declaration);
    return own;
  }
  // In C++, a function of a namespace, class or block is meant to hide those outside.
  for (NamedDecl* declaration : sema.Context.getTranslationUnitDecl()->lookup(&name))
    if (declaration->isInIdentifierNamespace(Decl::IDNS_Ordinary)) note(declaration);
  return own;
}

void BuiltinOverloads::join(IdentifierInfo& name, Name& state) {
  Sema& sema = instance.getSema();
  bool isCpp = sema.getLangOpts().CPlusPlus;
  SmallVector<FunctionDecl*> builtins = builtinsNamed(name);
  for (const NamedDecl* own : state.own) {
    size_t before = builtins.size();
    llvm::erase_if(builtins, [&](const FunctionDecl* builtin) { return haveSameParameters(*own, *builtin); });
    // A plain C function in the place of a built-in one is no overload: the program has taken the name.
    if (builtins.size() != before && !isCpp && !own->hasAttr<OverloadableAttr>()) return;
  }
  for (FunctionDecl* builtin : builtins) {
    if (isCpp) {
      sema.Context.getTranslationUnitDecl()->makeDeclVisibleInContext(builtin);
    } else {
      sema.IdResolver.tryAddTopLevelDecl(builtin, &name);
      sema.TUScope->AddDecl(builtin);
    }
  }
  state.joined = std::move(builtins);
}

void BuiltinOverloads::withdraw(Name& state) {
  Sema& sema = instance.getSema();
  for (FunctionDecl* builtin : llvm::reverse(state.joined)) {
    if (sema.getLangOpts().CPlusPlus) {
      (*sema.Context.getTranslationUnitDecl()->getLookupPtr())[builtin->getDeclName()].remove(builtin);
    } else if (llvm::is_contained(sema.IdResolver.decls(builtin->getDeclName()), builtin)) {
      // A declaration in a block may have replaced it.
      sema.IdResolver.RemoveDecl(builtin);
      sema.TUScope->RemoveDecl(builtin);
    }
  }
  state.joined.clear();
}

} // namespace weft::compiler
