#include "compiler/backends/encoded_file_names.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/Support/Format.h>

using namespace llvm;

namespace weft::compiler {
namespace {

/// A `DIFile` starts with its name and its folder.
constexpr unsigned nameCount = 2;

std::string encode(StringRef name) {
  std::string encoded;
  for (char byte : name)
    encoded += isPrint(byte) && !StringRef("%\"\\").contains(byte) ? std::string(1, byte)
                                                                   : "%" + toHex(StringRef(&byte, 1));
  return encoded;
}

SetVector<DIFile*> filesOf(const Module& module) {
  DebugInfoFinder finder;
  finder.processModule(module);
  SetVector<DIFile*> files;
  for (DICompileUnit* unit : finder.compile_units()) files.insert(unit->getFile());
  for (DISubprogram* function : finder.subprograms()) files.insert(function->getFile());
  for (DIScope* scope : finder.scopes()) files.insert(scope->getFile());
  for (DIType* type : finder.types()) files.insert(type->getFile());
  for (DIGlobalVariableExpression* variable : finder.global_variables())
    files.insert(variable->getVariable()->getFile());
  files.remove(nullptr);
  return files;
}

} // namespace

EncodedFileNames::EncodedFileNames(const Module& module) {
  for (DIFile* file : filesOf(module)) {
    for (unsigned operand = 0; operand < nameCount; ++operand) {
      auto* name = cast_if_present<MDString>(file->getOperand(operand).get());
      if (!name || encode(name->getString()) == name->getString()) continue;
      originals.push_back({file, operand, name});
      file->replaceOperandWith(operand, MDString::get(module.getContext(), encode(name->getString())));
    }
  }
}

EncodedFileNames::~EncodedFileNames() {
  for (Original& original : originals) original.file->replaceOperandWith(original.operand, original.name);
}

std::string EncodedFileNames::restoreIn(StringRef assembly) const {
  if (originals.empty()) return assembly.str();
  std::string restored;
  raw_string_ostream out(restored);
  for (StringRef line : split(assembly.rtrim('\n'), '\n')) {
    // Only the directives with a number come from the line tables.
    auto [directive, operands] = getToken(line);
    bool isEncoded = directive == ".file" && !operands.ltrim().starts_with("\"");
    while (isEncoded && line.contains('%')) {
      auto [before, after] = line.split('%');
      out << before << format("\\%03o", hexFromNibbles(after[0], after[1]));
      line = after.drop_front(2);
    }
    out << line << '\n';
  }
  return restored;
}

} // namespace weft::compiler
