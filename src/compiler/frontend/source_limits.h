// What keeps Clang from running away or crashing on a source.
#pragma once

#include <llvm/ADT/FunctionExtras.h>

#include <memory>
#include <string>
#include <vector>

namespace clang {
class ASTConsumer;
class CompilerInstance;
class Token;
} // namespace clang

namespace weft::compiler {

/// Clang's options for the limit on nesting.
std::vector<std::string> nestingArguments();

/// Where Clang's messages advise those options, makes them name the variable.
void nameNestingVariable(std::string& log);

/// Abandons the build when the preprocessor has handled too many tokens and macros. Those for the parser go
/// to `watcher` and then to the instance's own, since the preprocessor takes only one.
/// Requires: `instance` is a `WatchedInstance`.
void limitTokens(clang::CompilerInstance& instance, llvm::unique_function<void(const clang::Token&)> watcher);

/// Clang rejects some lists of initialisers without a word, and its code generator then crashes on them.
/// This consumer reports them.
std::unique_ptr<clang::ASTConsumer> makeSilentErrorReporter(clang::CompilerInstance& instance);

} // namespace weft::compiler
