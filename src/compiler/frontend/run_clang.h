// One parse of a source by Clang, in this process.
#pragma once

#include "compiler/frontend/fpga/declarations.h"
#include "compiler/frontend/options.h"
#include "compiler/frontend/repairs.h"
#include "image/protocol.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace weft::compiler {

/// What may differ between two parses of one source.
struct Dialect {
  BuildOptions options;
  Repairs repairs{};
  /// If not zero, what `__OPENCL_C_VERSION__` says in the program, whatever the language.
  unsigned claimedVersion = 0;
  /// Blocks are accepted although the version ties them to device-side enqueue.
  bool hasBlocks = false;
  bool hasIntelFunctions = false;
  /// Given if the parse succeeds.
  std::string warning{};
};

struct Parse {
  /// Null if there was an error.
  std::unique_ptr<llvm::Module> module;
  fpga::Declarations declarations;
  std::string log;
  /// The errors, apart from those that only an option made of warnings.
  std::vector<Fault> faults;
  /// The first of those, with its place.
  std::string firstFault;
  /// As `namesLaterExtension` says.
  bool namesLaterExtension = false;
  /// As `namesIntelFunction` says.
  bool namesIntelFunction = false;
  /// As `looseTypesFlag` says.
  bool hasLooseTypes = false;
  /// The C library's functions that the source calls through names like `__builtin_cbrtf`.
  std::set<std::string> libraryCalls;
};

/// A source, which diagnostics call `name`, and the files that it can include. Each file is read only once.
class ClangRunner {
public:
  /// Notes in `record` what the result depends on, as `compileOpenClC` promises.
  ClangRunner(const image::Request& request, llvm::StringRef name, bool isForFpga, bool hasColours,
              llvm::LLVMContext& context, image::Response& record);

  /// A parse that fails adds to `dialect.repairs` those that may cure it.
  Parse run(Dialect& dialect);

private:
  const image::Request& request;
  llvm::StringRef name;
  bool hasColours;
  llvm::LLVMContext& context;
  image::Response& record;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files;
};

/// The size of the source and the embedded headers.
uint64_t sourceBytes(const image::Request& request);

} // namespace weft::compiler
