// Rules for make and Ninja that name the files which a build read.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>

namespace weft {

struct RuleTarget {
  std::string text;
  /// The text is in make's own syntax, as after `-MT`, and not a file's name.
  bool isVerbatim = false;
};

/// With `hasPhonyRules`, each header gets an empty rule too. Fails for a name that make cannot read.
llvm::Expected<std::string> makeRule(llvm::ArrayRef<RuleTarget> targets, llvm::ArrayRef<std::string> inputs,
                                     llvm::ArrayRef<std::string> headers, bool hasPhonyRules);

} // namespace weft
