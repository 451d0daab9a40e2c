#include "compiler/frontend/respeller.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

using namespace clang;

namespace weft::compiler {
namespace {

bool isNamed(const Token& token, StringRef name) {
  return token.is(tok::identifier) && token.getIdentifierInfo()->getName() == name;
}

/// An operand's constraint that names no machine's registers.
std::string portableConstraint(StringRef constraint) {
  StringRef letters = constraint.ltrim("=+&%");
  bool isTied = letters.starts_with("[") || letters.find_first_not_of("0123456789") == StringRef::npos;
  if (isTied || letters.find_first_not_of("rmgin,") == StringRef::npos) return constraint.str();
  // PTX's own letters, which give the size of the register, come after it.
  bool isOfPtx = letters.size() == 1 && StringRef("chlqfd").contains(letters);
  return (constraint.drop_back(letters.size()) + "r" + (isOfPtx ? letters : "")).str();
}

} // namespace

void Respeller::see(const Token& token, size_t ordinal) {
  seeKeyword(token, ordinal);
  if (isInAssembly) seeAssembly(token, ordinal);
  seeEvent(token, ordinal);
  previous = token;
}

void Respeller::seeKeyword(const Token& token, size_t ordinal) {
  // OpenCL C leaves `asm` free to name a variable.
  bool followsAsm = token.isOneOf(tok::l_paren, tok::kw_volatile) && isNamed(previous, "asm") &&
                    instance.getSema().IdResolver.decls(previous.getIdentifierInfo()).empty();
  if (followsAsm) found[ordinal - 1] = {"__asm__"};
  if (followsAsm || token.is(tok::kw_asm)) {
    isInAssembly = true;
    parentheses = colons = 0;
  }
  if (isNamed(token, "__forceinline")) found[ordinal] = {"inline"};
  // In Clang's OpenCL C, that has 128 bits.
  if (token.is(tok::kw___int128)) found[ordinal] = {"long", "long"};
}

void Respeller::seeAssembly(const Token& token, size_t ordinal) {
  parentheses += token.is(tok::l_paren) - token.is(tok::r_paren);
  if (parentheses == 0 && token.isOneOf(tok::r_paren, tok::semi)) isInAssembly = false;
  if (parentheses != 1) return;
  colons += token.is(tok::colon) + 2 * token.is(tok::coloncolon);
  if (colons == 0 || !token.is(tok::string_literal)) return;
  std::string spelling = instance.getPreprocessor().getSpelling(token);
  StringRef text = StringRef(spelling).trim('"');
  // Outputs and inputs come first, and then what the statement overwrites.
  bool isOperand = colons <= 2;
  std::string portable = isOperand ? portableConstraint(text) : text == "memory" ? "memory" : "cc";
  if (portable != text) found[ordinal] = {'"' + portable + '"'};
}

/// Clang takes 0 for an event only as an argument, in a cast, or to initialise one that is in no array.
void Respeller::seeEvent(const Token& token, size_t ordinal) {
  if (token.isOneOf(tok::numeric_constant, tok::l_brace)) {
    bool isValue = eventBraces > 0 ? previous.isOneOf(tok::l_brace, tok::comma, tok::equal)
                                   : previous.is(tok::equal) && namesEvents(target);
    if (isValue && token.is(tok::l_brace)) ++eventBraces;
    if (isValue && token.is(tok::numeric_constant) && parenthesesInList == 0)
      found[ordinal] = {"(", "event_t", ")", ""};
  }
  if (eventBraces > 0) {
    parenthesesInList += token.is(tok::l_paren) - token.is(tok::r_paren);
    eventBraces -= token.is(tok::r_brace);
  }
  subscripts += token.is(tok::l_square) - token.is(tok::r_square);
  if (subscripts != 0 || token.isOneOf(tok::r_square, tok::equal)) return;
  bool isVariable = token.is(tok::identifier) && !previous.isOneOf(tok::period, tok::arrow);
  target = isVariable ? token.getIdentifierInfo() : nullptr;
}

bool Respeller::namesEvents(IdentifierInfo* name) const {
  if (!name) return false;
  auto declarations = instance.getSema().IdResolver.decls(name);
  const auto* variable = declarations.empty() ? nullptr : dyn_cast<VarDecl>(*declarations.begin());
  return variable && variable->getType()->getBaseElementTypeUnsafe()->isEventT();
}

} // namespace weft::compiler
