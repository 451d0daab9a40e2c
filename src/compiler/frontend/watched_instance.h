// A Clang whose tokens can be seen, and changed, on their way to the parser.
#pragma once

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Token.h>

namespace weft::compiler {

struct WatchedInstance : clang::CompilerInstance {
  using CompilerInstance::CompilerInstance;

  /// Called by way of `limitTokens`.
  llvm::unique_function<void(clang::Token&)> watcher;
};

} // namespace weft::compiler
