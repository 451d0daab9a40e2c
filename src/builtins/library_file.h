// The layout of the packed built-in library, shared by the tool that writes it and the compiler.
//
// A Header is followed by its Pieces, sorted by name, and then by their names and bitcode. A piece is a
// module with every overload of one function, and private copies of all that they use.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>

#include <utility>

namespace weft::builtins {

using Word = llvm::support::ulittle32_t;

/// "WBL1", whose digit is the layout's version.
constexpr uint32_t libraryMagic = 0x314c4257;

struct Header {
  Word magic;
  Word pieceCount;
};

/// Bytes of the file.
struct Extent {
  Word offset;
  Word size;
};

struct Piece {
  Extent name;
  Extent bitcode;
};

/// Splits a mangled name into the function's name in the source, and its parameters: `_Z3powff` gives `pow`
/// and `ff`. Any other kind of name has no parameters.
inline std::pair<llvm::StringRef, llvm::StringRef> splitMangledName(llvm::StringRef mangled) {
  size_t length = 0;
  llvm::StringRef whole = mangled;
  if (!mangled.consume_front("_Z") || mangled.consumeInteger(10, length) || length > mangled.size())
    return {whole, {}};
  return {mangled.take_front(length), mangled.drop_front(length)};
}

} // namespace weft::builtins
