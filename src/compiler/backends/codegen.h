// LLVM's back end.
#pragma once

#include "compiler/backends/machine_statistics.h"

#include <deque>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/ThreadPool.h>
#include <llvm/Target/TargetMachine.h>
#include <mutex>

namespace weft::compiler {

/// Checks the result of a target's pipeline, hides all symbols but entry points and the import table, and
/// drops the line tables unless they are wanted. A module that is not valid is a fatal error.
void prepareForCodegen(llvm::Module& module, bool keepDebugInfo);

/// Returns an object file or assembly text. Errors in the program go to the context's diagnostic handler.
llvm::Expected<std::string> generateCode(llvm::Module& module, llvm::TargetMachine& machine,
                                         llvm::CodeGenFileType type, MachineStatistics* statistics = nullptr);

/// The object files of a module. A large one is cut into parts, which other threads compile.
class PendingObjects {
public:
  /// With `leavesThreadFree` so is a small one, and the caller can do other work meanwhile.
  PendingObjects(llvm::Module& module, llvm::TargetMachine& machine, bool leavesThreadFree);

  llvm::Expected<std::vector<std::string>> take();

private:
  void finish(llvm::Expected<std::string> object, std::string& part);

  /// Bitcode, and then the object.
  std::deque<std::string> parts;
  std::vector<std::string> failures;
  std::mutex mutex;
  /// Last, so that it waits for its threads before the rest goes.
  llvm::DefaultThreadPool threads;
};

} // namespace weft::compiler
