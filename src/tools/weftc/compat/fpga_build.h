// What `aoc` and `aocl` share: building files for the FPGA device.
#pragma once

#include "compiler/compile.h"

#include <llvm/Support/Error.h>

namespace weft {

/// The version of Intel's SDK whose command lines these tools take.
constexpr llvm::StringLiteral sdkVersion = "19.1.0";

/// Turns sources, objects and libraries into one output. The compiler's log goes to standard error.
struct FpgaBuild {
  std::vector<std::string> inputs;
  std::vector<std::string> compileOptions;
  std::vector<std::string> linkOptions;

  /// Of the only input, which is a source.
  llvm::Expected<std::string> makeObject() const;
  llvm::Expected<std::string> link(compiler::Output output) const;
};

/// Makes the file's folder too.
llvm::Error writeNewFile(llvm::StringRef path, llvm::StringRef bytes);

/// Prints the version in the form that Makefiles take apart.
void printSdkVersion(llvm::StringRef tool);

} // namespace weft
