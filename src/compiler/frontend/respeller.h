// Finds the tokens of other compilers' dialects that Clang accepts in another spelling.
#pragma once

#include <clang/Lex/Token.h>

#include <map>
#include <string>
#include <vector>

namespace clang {
class CompilerInstance;
}

namespace weft::compiler {

/// The tokens that take the place of one. An empty word stands for that token itself.
using Spelling = std::vector<std::string>;

/// Only proposes, so that it cannot change a source that Clang accepts as it is.
class Respeller {
public:
  explicit Respeller(clang::CompilerInstance& instance) : instance(instance) { previous.startToken(); }

  /// Takes each token on its way to the parser, with its place in their order.
  void see(const clang::Token& token, size_t ordinal);

  /// By ordinal.
  const std::map<size_t, Spelling>& proposals() const { return found; }

private:
  void seeKeyword(const clang::Token& token, size_t ordinal);
  void seeAssembly(const clang::Token& token, size_t ordinal);
  void seeEvent(const clang::Token& token, size_t ordinal);
  bool namesEvents(clang::IdentifierInfo* name) const;

  clang::CompilerInstance& instance;
  std::map<size_t, Spelling> found;
  clang::Token previous;
  /// In an assembly statement, how many parentheses are open and how many colons have passed.
  bool isInAssembly = false;
  int parentheses = 0;
  int colons = 0;
  /// The variable that an `=` would now assign to or initialise, if any.
  clang::IdentifierInfo* target = nullptr;
  int subscripts = 0;
  /// How many braces of a list of events are open, and how many parentheses inside them.
  int eventBraces = 0;
  int parenthesesInList = 0;
};

} // namespace weft::compiler
