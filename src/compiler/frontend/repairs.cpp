#include "compiler/frontend/repairs.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace weft::compiler {
namespace {

/// What Clang says of a declaration that cannot stand beside a built-in function.
constexpr unsigned conflicts[] = {diag::err_conflicting_types, diag::err_ovl_diff_return_type,
                                  diag::err_redefinition_different_kind, diag::err_static_non_static,
                                  diag::err_different_language_linkage};

/// What it says of a call for which it cannot choose a function.
constexpr unsigned failedCalls[] = {diag::err_ovl_ambiguous_call, diag::err_ovl_no_viable_function_in_call};

/// What it says of an argument in the wrong address space.
constexpr unsigned wrongSpaces[] = {
    diag::err_typecheck_incompatible_address_space, diag::err_ovl_no_viable_function_in_call,
    diag::err_ovl_no_viable_member_function_in_call, diag::err_ovl_no_viable_function_in_init};

Token makeToken(StringRef word, const Token& original, Preprocessor& preprocessor) {
  if (word.empty()) return original;
  Token token;
  token.startToken();
  token.setLocation(original.getLocation());
  token.setLength(original.getLength());
  if (word.starts_with("\"")) {
    token.setKind(tok::string_literal);
    preprocessor.CreateString(word, token, original.getLocation(), original.getLocation());
  } else if (word == "(" || word == ")") {
    token.setKind(word == "(" ? tok::l_paren : tok::r_paren);
  } else {
    token.setIdentifierInfo(preprocessor.getIdentifierInfo(word));
    token.setKind(token.getIdentifierInfo()->getTokenID());
  }
  return token;
}

} // namespace

void Repairer::see(Token& token) {
  if (token.isAnnotation()) return;
  size_t ordinal = tokens.size();
  tokens.push_back(token.getLocation());
  overloads.see(token, repairs.ownNames.contains(ordinal));
  respeller.see(token, ordinal);
  if (auto repair = repairs.spellings.find(ordinal); repair != repairs.spellings.end())
    replace(token, repair->second);
}

void Repairer::replace(Token& token, const Spelling& spelling) {
  Preprocessor& preprocessor = instance.getPreprocessor();
  Token first = makeToken(spelling.front(), token, preprocessor);
  if (size_t count = spelling.size() - 1) {
    auto rest = std::make_unique<Token[]>(count);
    for (size_t i = 0; i < count; ++i) rest[i] = makeToken(spelling[i + 1], token, preprocessor);
    preprocessor.EnterTokenStream(std::move(rest), count, /*DisableMacroExpansion=*/true,
                                  /*IsReinject=*/true);
  }
  // A parser that may go back has kept a copy.
  if (preprocessor.isBacktrackEnabled() && preprocessor.IsPreviousCachedToken(token))
    preprocessor.ReplacePreviousCachedToken(first);
  token = first;
}

void Repairer::learn(ArrayRef<Fault> faults) {
  repairs.spellings.insert(respeller.proposals().begin(), respeller.proposals().end());
  llvm::DenseMap<SourceLocation, size_t> ordinals;
  for (auto [ordinal, where] : llvm::enumerate(tokens))
    if (where.isValid()) ordinals[where] = ordinal;

  std::vector<SourceLocation> arrays;
  bool hasWrongSpace = false;
  for (const Fault& fault : faults) {
    hasWrongSpace |= llvm::is_contained(wrongSpaces, fault.id);
    auto ordinal = ordinals.find(fault.where);
    if (ordinal == ordinals.end()) continue;
    if (llvm::is_contained(conflicts, fault.id) ||
        (llvm::is_contained(failedCalls, fault.id) && overloads.wasJoinedAt(fault.where)))
      repairs.ownNames.insert(ordinal->second);
  }
  // Clang makes a pointer parameter generic, but an array parameter private.
  if (hasWrongSpace && instance.getLangOpts().OpenCLGenericAddressSpace)
    findArrayParameters(*instance.getASTContext().getTranslationUnitDecl(), arrays);
  for (SourceLocation where : arrays)
    if (auto ordinal = ordinals.find(where); ordinal != ordinals.end())
      repairs.spellings[ordinal->second] = {"__generic", ""};
}

/// Adds where the name stands, or would, of each parameter that is an array in no named address space.
void Repairer::findArrayParameters(const DeclContext& scope, std::vector<SourceLocation>& places) const {
  for (const Decl* declaration : scope.decls()) {
    if (const auto* pattern = dyn_cast<TemplateDecl>(declaration); pattern && pattern->getTemplatedDecl())
      declaration = pattern->getTemplatedDecl();
    if (const auto* inner = dyn_cast<DeclContext>(declaration)) findArrayParameters(*inner, places);
    const auto* function = dyn_cast<FunctionDecl>(declaration);
    if (!function || function->hasAttr<DeviceKernelAttr>()) continue;
    for (const ParmVarDecl* parameter : function->parameters()) {
      QualType written = parameter->getOriginalType();
      if (written->isArrayType() && !instance.getASTContext().getBaseElementType(written).hasAddressSpace())
        places.push_back(parameter->getLocation());
    }
  }
}

} // namespace weft::compiler
