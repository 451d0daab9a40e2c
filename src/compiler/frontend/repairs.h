// Changes to single tokens, with which Clang accepts a source that it has refused.
#pragma once

#include "compiler/frontend/builtin_overloads.h"
#include "compiler/frontend/respeller.h"

#include <set>

namespace clang {
class DeclContext;
}

namespace weft::compiler {

/// Tokens are named by their places in the order of parsing, so repairs hold only while the macros do.
struct Repairs {
  std::map<size_t, Spelling> spellings;
  /// Declarations and calls for which there are no built-in functions of the name.
  std::set<size_t> ownNames;

  size_t size() const { return spellings.size() + ownNames.size(); }
};

/// An error of Clang's.
struct Fault {
  unsigned id;
  clang::SourceLocation where;
};

/// Makes the known repairs during one parse, and works out more if it fails.
class Repairer {
public:
  Repairer(clang::CompilerInstance& instance, Repairs& repairs)
      : instance(instance), repairs(repairs), overloads(instance), respeller(instance) {}

  /// Takes each token on its way to the parser.
  void see(clang::Token& token);

  /// Adds the repairs that may cure `faults`. Requires: the syntax tree still exists.
  void learn(llvm::ArrayRef<Fault> faults);

private:
  void replace(clang::Token& token, const Spelling& spelling);
  void findArrayParameters(const clang::DeclContext& scope, std::vector<clang::SourceLocation>& places) const;

  clang::CompilerInstance& instance;
  Repairs& repairs;
  BuiltinOverloads overloads;
  Respeller respeller;
  /// Where each token stood.
  std::vector<clang::SourceLocation> tokens;
};

} // namespace weft::compiler
