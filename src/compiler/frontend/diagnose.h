#pragma once

#include <clang/Basic/Diagnostic.h>

namespace weft::compiler {

inline void diagnose(clang::DiagnosticsEngine& diagnostics, clang::SourceLocation where,
                     const llvm::Twine& message,
                     clang::DiagnosticsEngine::Level level = clang::DiagnosticsEngine::Error) {
  diagnostics.Report(where, diagnostics.getCustomDiagID(level, "%0")) << message.str();
}

} // namespace weft::compiler
