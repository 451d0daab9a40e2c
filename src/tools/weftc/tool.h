// What the command lines of weftc and of the tools that it stands in for share.
#pragma once

#include <llvm/Support/Error.h>

#include <string>

namespace weft {

enum ExitStatus : uint8_t { Succeeded, BuildFailed, BadUsage };

/// Prints `error` as `tool`'s, and returns `status`.
int failAs(llvm::StringRef tool, ExitStatus status, llvm::Error error);

/// Whether a log on standard error should be coloured, unless an option says otherwise.
bool wantsColour();

/// Adds one word to a string of build options, quoted for their parser.
void appendOption(std::string& options, llvm::StringRef word);

llvm::Expected<std::string> readInput(llvm::StringRef path);

/// Replaces the file in one step. `-` is standard output.
llvm::Error writeFile(llvm::StringRef path, llvm::StringRef bytes);

} // namespace weft
