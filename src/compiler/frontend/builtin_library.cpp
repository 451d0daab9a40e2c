#include "compiler/frontend/builtin_library.h"

#include "builtins/library_file.h"
#include "compiler/common/opaque_types.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Linker/IRMover.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace weft::compiler {
namespace {

using builtins::Piece;

/// The packed library, mapped into memory.
class Library {
public:
  Library() {
    static char anchor;
    path = sys::path::parent_path(sys::path::parent_path(sys::fs::getMainExecutable(nullptr, &anchor)));
    sys::path::append(path, "lib", "weft", "builtins.bin");
    auto mapped = MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
    if (!mapped) {
      fault = mapped.getError().message();
      return;
    }
    file = std::move(*mapped);
    if (!readIndex()) fault = "it is damaged, or from another version";
  }

  Error check() const {
    if (fault.empty()) return Error::success();
    return createStringError("cannot read the built-in library " + path + ": " + fault);
  }

  /// The piece with the overloads of the function called `name` in the source, or null.
  const Piece* find(StringRef name) const {
    const Piece* piece = partition_point(pieces, [&](const Piece& p) { return bytes(p.name) < name; });
    return piece != pieces.end() && bytes(piece->name) == name ? piece : nullptr;
  }

  Expected<std::unique_ptr<Module>> load(const Piece& piece, LLVMContext& context) const {
    return getLazyBitcodeModule(MemoryBufferRef(bytes(piece.bitcode), path), context);
  }

private:
  bool readIndex() {
    size_t size = file->getBufferSize();
    const auto* header = reinterpret_cast<const builtins::Header*>(file->getBufferStart());
    if (size < sizeof *header || header->magic != builtins::libraryMagic ||
        header->pieceCount > (size - sizeof *header) / sizeof(Piece))
      return false;
    pieces = ArrayRef(reinterpret_cast<const Piece*>(header + 1), header->pieceCount);
    return pieces.empty() || size_t{pieces.back().bitcode.offset} + pieces.back().bitcode.size == size;
  }

  StringRef bytes(builtins::Extent extent) const {
    return file->getBuffer().substr(extent.offset, extent.size);
  }

  SmallString<128> path;
  std::unique_ptr<MemoryBuffer> file;
  ArrayRef<Piece> pieces;
  std::string fault;
};

const Library& theLibrary() {
  static const Library library;
  return library;
}

/// Moves from `piece` the functions that `module` declares under `names`, and adds them to `linked`.
Error linkPiece(IRMover& mover, std::unique_ptr<Module> piece, ArrayRef<std::string> names,
                std::vector<std::string>& linked) {
  Module& module = mover.getModule();
  piece->setTargetTriple(module.getTargetTriple());
  piece->setDataLayout(module.getDataLayout());

  SmallVector<GlobalValue*> wanted;
  for (const std::string& name : names) {
    Function* overload = piece->getFunction(name);
    if (!overload) continue;
    if (overload->getFunctionType() != module.getFunction(name)->getFunctionType())
      return createStringError("the built-in function '" + demangle(name) +
                               "' is declared with another type");
    wanted.push_back(overload);
    linked.push_back(name);
  }
  // An overload that calls another must get the library's, even if the program defines its own.
  for (Function& function : *piece)
    if (!function.isDeclaration() && !is_contained(wanted, &function))
      function.setLinkage(GlobalValue::InternalLinkage);
  return mover.move(std::move(piece), wanted, nullptr, /*IsPerformingImport=*/false);
}

} // namespace

Expected<std::unique_ptr<Module>> loadOverloads(StringRef name, LLVMContext& context) {
  if (Error error = theLibrary().check()) return error;
  const Piece* piece = theLibrary().find(name);
  return piece ? theLibrary().load(*piece, context) : nullptr;
}

Error linkBuiltins(Module& module, StringRef overlay) {
  const Library& library = theLibrary();
  if (Error error = library.check()) return error;
  lowerOpaqueTypes(module);
  for (Function& function : module) {
    if (overlay.empty() || !function.isDeclaration()) continue;
    auto [own, parameters] = builtins::splitMangledName(function.getName());
    std::string name = (overlay + own).str();
    const Piece* piece = library.find(name);
    if (!piece) continue;
    if (!parameters.empty()) name = ("_Z" + Twine(name.size()) + name + parameters).str();
    auto overloads = library.load(*piece, module.getContext());
    if (!overloads) return overloads.takeError();
    if ((*overloads)->getFunction(name)) function.setName(name);
  }
  MapVector<const Piece*, std::vector<std::string>> requests;
  for (const Function& function : module)
    if (function.isDeclaration())
      if (const Piece* piece = library.find(builtins::splitMangledName(function.getName()).first))
        requests[piece].push_back(function.getName().str());

  IRMover mover(module);
  std::vector<std::string> linked;
  for (const auto& [piece, names] : requests) {
    auto loaded = library.load(*piece, module.getContext());
    if (!loaded) return loaded.takeError();
    if (Error error = linkPiece(mover, std::move(*loaded), names, linked)) return error;
  }
  for (const std::string& name : linked) module.getFunction(name)->setLinkage(GlobalValue::InternalLinkage);
  return Error::success();
}

} // namespace weft::compiler
