#include "compiler/common/source_names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Argument.h>
#include <llvm/IR/GlobalVariable.h>

using namespace llvm;

namespace weft::compiler {

std::string sourceNameOf(const Value& value) {
  StringRef name = value.getName();
  name.consume_front(kernelBodyPrefix);
  // Clang puts a function's name before those of its `local` and `constant` variables, and the first become
  // arguments. Inlining appends words to a private variable's name.
  bool mayHaveOwner = isa<GlobalVariable, Argument>(value);
  auto [own, rest] = name.split('.');
  while (mayHaveOwner && !rest.empty() && !isDigit(rest.front())) std::tie(own, rest) = rest.split('.');
  return demangle(own);
}

} // namespace weft::compiler
