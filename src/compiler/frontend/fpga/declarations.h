// What a source says in Intel's FPGA dialect that Clang's own IR does not show.
#pragma once

#include "compiler/common/fpga_dialect.h"

#include <llvm/IR/Module.h>

#include <map>

namespace weft::compiler::fpga {

/// Ends the message about a construct that only the FPGA device has.
constexpr llvm::StringLiteral needsFpga =
    "only on the FPGA device: set WEFT_DEVICES=fpga, or compile with 'weftc --target fpga'";

struct Declarations {
  struct Channel : ChannelDeclaration {
    bool isStatic = false;
    /// Not only declared `extern`.
    bool isDefined = false;
  };

  struct Kernel {
    std::map<llvm::StringRef, std::string> attributes;
    /// Parameters, each with an attribute.
    std::vector<std::pair<unsigned, llvm::StringRef>> pipeMarks;
    /// By the parameter's index.
    std::map<unsigned, uint32_t> localBytes;
  };

  struct LoopPragma {
    std::string name;
    std::string arguments;
    /// Where the loop starts.
    std::string file;
    unsigned line = 0;
    unsigned column = 0;
  };

  /// By the names of their symbols.
  std::map<std::string, Channel> channels;
  std::map<std::string, Kernel> kernels;
  /// The attributes of variables, by the names of their functions and their own.
  std::map<std::pair<std::string, std::string>, std::map<std::string, llvm::SmallVector<uint32_t>>> memories;
  std::vector<LoopPragma> loopPragmas;
  /// The source has a pipe parameter, although its version of OpenCL C has no pipes.
  bool needsPipes = false;
};

/// Writes `declarations` into the module of the same source, as `fpga_dialect.h` lays down.
void markModule(llvm::Module& module, const Declarations& declarations);

} // namespace weft::compiler::fpga
