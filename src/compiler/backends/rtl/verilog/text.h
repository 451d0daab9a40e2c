// Small pieces of Verilog. Nothing of the user's text can leave a name or a comment.
#pragma once

#include "base/place.h"

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

namespace weft::compiler::rtl {

/// Letters, digits and single underscores between them. It may be empty, or start with a digit.
inline std::string wordOf(llvm::StringRef name) {
  constexpr size_t longest = 40;
  std::string word;
  for (char character : name.take_front(longest))
    if (llvm::isAlnum(character) || (!word.empty() && word.back() != '_'))
      word += llvm::isAlnum(character) ? character : '_';
  return llvm::StringRef(word).rtrim('_').str();
}

/// A name that its number makes unique.
inline std::string numbered(llvm::StringRef kind, llvm::StringRef name, uint64_t number) {
  std::string word = wordOf(name);
  return llvm::formatv("{0}_{1}{2}{3}", kind, word, word.empty() ? "" : "_", number);
}

constexpr llvm::StringLiteral placeMark = " // at ";

/// For the end of a line.
inline std::string commentOn(const Place& place) {
  if (!place.line) return "";
  std::string file = llvm::sys::path::filename(place.file).str();
  std::ranges::replace_if(
      file, [](char character) { return !llvm::isPrint(character) || character == '\\' || character == '`'; },
      '?');
  return llvm::formatv("{0}{1}:{2}", placeMark, file, place.line);
}

inline std::string range(uint64_t width) { return llvm::formatv("[{0}:0]", width - 1); }

inline std::string literal(const llvm::APInt& value) {
  bool isSmall = value.getActiveBits() <= 12;
  return llvm::formatv("{0}'{1}{2}", value.getBitWidth(), isSmall ? 'd' : 'h',
                       llvm::toString(value, isSmall ? 10 : 16, false, false, false));
}

inline std::string literal(unsigned width, uint64_t value) { return literal(llvm::APInt(width, value)); }

/// The first comes lowest.
inline std::string concatenation(llvm::ArrayRef<std::string> parts) {
  constexpr size_t partsInLine = 8;
  std::string text;
  for (auto [index, part] : llvm::enumerate(llvm::reverse(parts)))
    text += (index == 0 ? "" : index % partsInLine ? ", " : ",\n      ") + part;
  return parts.size() == 1 ? text : "{" + text + "}";
}

inline std::string anyOf(llvm::ArrayRef<std::string> conditions) {
  return conditions.empty()       ? "1'b0"
         : conditions.size() == 1 ? conditions.front()
                                  : "|" + concatenation(conditions);
}

} // namespace weft::compiler::rtl
