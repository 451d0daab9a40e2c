#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace weft::compiler {

/// LLVM copies the names of source files into the comments of assembly as they are, where a line break would
/// start an instruction, and where NVIDIA's assembler refuses all but ASCII. It misreads an escaped quote
/// too. While this lives, a module's line tables have such bytes percent-encoded.
class EncodedFileNames {
public:
  explicit EncodedFileNames(const llvm::Module& module);
  EncodedFileNames(const EncodedFileNames&) = delete;
  ~EncodedFileNames();

  /// Gives the `.file` directives of `assembly` the true names again, with the assembler's own escapes.
  std::string restoreIn(llvm::StringRef assembly) const;

private:
  struct Original {
    llvm::DIFile* file;
    unsigned operand;
    llvm::MDString* name;
  };
  std::vector<Original> originals;
};

} // namespace weft::compiler
