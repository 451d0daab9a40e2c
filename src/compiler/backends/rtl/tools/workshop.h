// A temporary folder in which other people's tools run.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace weft::compiler::rtl {

/// The first of `names` that is on PATH, or among the tools that `scripts/setup --hardware` installs. If
/// there is none, the error ends with `advice`.
llvm::Expected<std::string> findTool(llvm::ArrayRef<llvm::StringRef> names, llvm::StringRef advice);

class Workshop {
public:
  static llvm::Expected<std::unique_ptr<Workshop>> open();
  Workshop(const Workshop&) = delete;
  ~Workshop();

  llvm::Error write(llvm::StringRef name, llvm::StringRef bytes) const;
  llvm::Expected<std::string> read(llvm::StringRef name) const;
  /// Runs a program in the folder, with its output in the file `log`. An error quotes the end of that.
  llvm::Error run(llvm::ArrayRef<std::string> words) const;

private:
  explicit Workshop(std::string folder) : folder(std::move(folder)) {}

  std::string folder;
};

} // namespace weft::compiler::rtl
