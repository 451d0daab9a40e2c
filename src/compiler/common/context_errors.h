#pragma once

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/Error.h>

namespace weft::compiler {

/// Keeps the errors that LLVM's linker and back end report through a context. Their warnings and remarks are
/// about IR that the user has never seen.
class ContextErrors {
public:
  explicit ContextErrors(llvm::LLVMContext& context) {
    context.setDiagnosticHandler(std::make_unique<Handler>(text));
  }

  llvm::Error take() {
    if (text.empty()) return llvm::Error::success();
    return llvm::createStringError(std::exchange(text, {}));
  }

private:
  struct Handler : llvm::DiagnosticHandler {
    explicit Handler(std::string& text) : text(text) {}
    bool handleDiagnostics(const llvm::DiagnosticInfo& diagnostic) override {
      if (diagnostic.getSeverity() != llvm::DS_Error) return true;
      llvm::raw_string_ostream out(text);
      if (!text.empty()) out << '\n';
      llvm::DiagnosticPrinterRawOStream printer(out);
      diagnostic.print(printer);
      return true;
    }
    std::string& text;
  };

  std::string text;
};

} // namespace weft::compiler
