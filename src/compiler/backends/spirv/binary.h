// The words of a SPIR-V module, as they are gathered.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/DebugLoc.h>
#include <llvm/Support/Error.h>
#include <spirv/unified1/spirv.hpp>

#include <map>
#include <set>

namespace weft::compiler::spirv {

using Id = uint32_t;
using Words = llvm::SmallVector<uint32_t, 8>;

/// In the order that a module has them.
enum class Section : uint8_t {
  Preamble,
  EntryPoints,
  ExecutionModes,
  Strings,
  Names,
  Decorations,
  Globals,
  ImportedFunctions,
  Functions,
};

/// The most operands that the length field of an instruction can count.
constexpr size_t mostOperands = 0xfffe;

class Binary {
public:
  Binary();

  Id newId() { return bound++; }
  /// The id of the `OpenCL.std` instructions.
  Id library() const { return libraryId; }

  void add(Section section, spv::Op opcode, llvm::ArrayRef<uint32_t> operands);
  /// Adds a type or a constant, unless the same one is there. A type has no `type`.
  Id intern(spv::Op opcode, std::optional<Id> type, llvm::ArrayRef<uint32_t> operands);
  void name(Id id, llvm::StringRef text);
  void decorate(Id id, spv::Decoration decoration, llvm::ArrayRef<uint32_t> operands = {});

  /// Also asks for the extension or the version that has it.
  void require(spv::Capability capability);
  void requireVersion(uint32_t minor) { minorVersion = std::max(minorVersion, minor); }
  void requireExtension(llvm::StringRef extension) { extensions.insert(extension.str()); }

  /// Makes `finish` fail, saying that SPIR-V cannot express `what` at `place`. Only the first call counts, so
  /// callers may go on with any id.
  void refuse(const llvm::Twine& what);
  bool hasRefused() const { return !refusal.empty(); }
  llvm::DebugLoc place;

  /// The module, marked with the oldest version that has all that it uses.
  llvm::Expected<std::string> finish() const;

private:
  Id bound = 1;
  Id libraryId = newId();
  uint32_t minorVersion = 0;
  std::set<spv::Capability> capabilities;
  std::set<std::string> extensions;
  std::map<Section, std::vector<uint32_t>> sections;
  std::map<Words, Id> interned;
  std::string refusal;
};

/// `before`, and then `text` as a literal string.
Words withString(Words before, llvm::StringRef text);

} // namespace weft::compiler::spirv
