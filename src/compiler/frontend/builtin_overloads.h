// A program's own functions under the names of built-in ones.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVector.h>

namespace clang {
class CompilerInstance;
class DeclContext;
class FunctionDecl;
class IdentifierInfo;
class NamedDecl;
class Token;
} // namespace clang

namespace weft::compiler {

/// Clang declares a name's built-in overloads only when it finds no other declaration, so one function of the
/// program's would hide them all. This puts them beside the program's wherever such a name is used, and takes
/// them away wherever it is declared, so that they conflict with nothing.
class BuiltinOverloads {
public:
  explicit BuiltinOverloads(clang::CompilerInstance& instance) : instance(instance) {}

  /// Takes each token on its way to the parser. With `hidesBuiltins`, it names only what the program
  /// declares.
  void see(const clang::Token& token, bool hidesBuiltins);

  /// Whether the name at `where` stood for both the program's functions and built-in ones.
  bool wasJoinedAt(clang::SourceLocation where) const { return joinedUses.contains(where); }

private:
  struct Name {
    llvm::SmallVector<clang::NamedDecl*> own;
    llvm::SmallVector<clang::FunctionDecl*> joined;
  };

  void follow(const clang::Token& token);
  bool isInDeclarator() const;
  void warnOfOwnChoice(const clang::Token& name) const;
  /// Newly declared.
  llvm::SmallVector<clang::FunctionDecl*> builtinsNamed(clang::IdentifierInfo& name) const;
  llvm::SmallVector<clang::NamedDecl*> ownFunctions(clang::IdentifierInfo& name) const;
  void join(clang::IdentifierInfo& name, Name& state);
  void withdraw(Name& state);

  clang::CompilerInstance& instance;
  llvm::DenseMap<const clang::IdentifierInfo*, Name> names;
  llvm::DenseSet<clang::SourceLocation> joinedUses;
  /// How many parentheses and square brackets are open.
  int depth = 0;
  /// The context whose current declaration has come to its initialiser, if any.
  const clang::DeclContext* initialising = nullptr;
  /// Clang's own look-up of built-in functions is off until the current declarator has been dealt with.
  bool isLookupOff = false;
  bool hasDeclaratorEnded = false;
};

} // namespace weft::compiler
